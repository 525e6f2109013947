pxcmp_add_layer(pair SOURCES comparator.cpp file_pair.cpp read_ahead.cpp USES picture split)
