pxcmp_run_on_devices(cli "cpu;cuda" ${pytest} --numprocesses auto tests/cli)
