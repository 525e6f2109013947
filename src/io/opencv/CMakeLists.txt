pxcmp_add_module(opencv_reader SOURCES opencv_reader.cpp LIBRARIES pxcmp_io_base opencv::imgcodecs)
