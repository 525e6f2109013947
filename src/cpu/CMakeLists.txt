set(vectorised find_anti_aliasing.cpp forgive_span.cpp measure_blocks.cpp measure_span.cpp span.cpp
               survey_span.cpp)
pxcmp_add_layer(cpu SOURCES cpu_backend.cpp ${vectorised} USES os)
pxcmp_vectorise(${vectorised})
