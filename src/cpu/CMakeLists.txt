pxcmp_add_layer(cpu SOURCES cpu_backend.cpp instruction_set.cpp measure_span.cpp USES core)
pxcmp_vectorise(measure_span.cpp)
