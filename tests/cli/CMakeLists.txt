pxcmp_run_on_devices(cli "cpu;cuda" ${PXCMP_PYTHON} -B -m pytest -q -p no:cacheprovider tests/cli)
