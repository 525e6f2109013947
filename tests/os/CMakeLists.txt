pxcmp_add_test(os SOURCES cpu_quota_test.cpp executor_test.cpp host_program_test.cpp)
