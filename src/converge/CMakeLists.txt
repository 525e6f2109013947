pxcmp_add_layer(converge
  SOURCES
    command_loop.cpp
    driver.cpp
    follow.cpp
    frame_judge.cpp
    gauge.cpp
    motion.cpp
    non_finite.cpp
    recording_history.cpp
    settling.cpp
    state_file.cpp
    stream_states.cpp
    trace_files.cpp
    trace_log.cpp
  USES compare os write)
pxcmp_vectorise(non_finite.cpp)

pxcmp_add_module(plot SOURCES plot.cpp LIBRARIES opencv::imgproc)
