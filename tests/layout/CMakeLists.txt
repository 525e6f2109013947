pxcmp_run_on_devices(layout cpu ${pytest} tests/layout)
