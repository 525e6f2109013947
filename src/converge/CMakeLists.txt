pxcmp_add_layer(converge
  SOURCES
    change_finder.cpp
    change_log.cpp
    change_ranges.cpp
    changes.cpp
    child_process.cpp
    command_loop.cpp
    deadline.cpp
    driver.cpp
    follow.cpp
    frame_judge.cpp
    gauge.cpp
    interruption.cpp
    motion.cpp
    non_finite.cpp
    process_family.cpp
    settling.cpp
    state_file.cpp
    stream_states.cpp
  USES compare write
  LIBRARIES Threads::Threads)
pxcmp_vectorise(non_finite.cpp)

pxcmp_add_module(plot SOURCES plot.cpp LIBRARIES opencv::imgproc)

add_subdirectory(memory)
