# XPM names colours as X11 does. Its list is built in, so that it is not needed at run time.
find_file(PXCMP_X11_COLOURS rgb.txt PATHS /usr/share/X11 /etc/X11 REQUIRED)
file(READ ${PXCMP_X11_COLOURS} x11_colours)
file(CONFIGURE OUTPUT x11_colours.inc CONTENT "R\"list(@x11_colours@)list\"\n" @ONLY)

pxcmp_add_module(xpm_reader SOURCES xpm_reader.cpp LIBRARIES pxcmp_io_parts)
target_include_directories(pxcmp_module_xpm_reader PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
