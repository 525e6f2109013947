pxcmp_add_test(cpu_quota SOURCES cpu_quota_test.cpp)
