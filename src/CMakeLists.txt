# Bottom to top: a folder uses only those listed before it.
add_subdirectory(core)
add_subdirectory(io)
