pxcmp_add_layer(changes SOURCES change_finder.cpp change_ranges.cpp changes.cpp USES converge split)
