pxcmp_add_test(policy SOURCES convergence_policy_test.cpp known_limits_test.cpp sequence.cpp)
pxcmp_add_test(cut_streams SOURCES cut_streams_test.cpp)
