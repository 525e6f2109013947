pxcmp_run_on_devices(cli "cpu;cuda" ${pytest} tests/cli)
