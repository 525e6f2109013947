# Bottom to top: a folder uses only those listed before it.
add_subdirectory(core)
add_subdirectory(io)
add_subdirectory(cpu)
add_subdirectory(gpu)
add_subdirectory(write)
add_subdirectory(compare)
add_subdirectory(converge)
