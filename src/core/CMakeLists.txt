pxcmp_add_layer(core
  SOURCES byte_buffer.cpp channel_plan.cpp cpu_quota.cpp module.cpp pixel_layout.cpp
          pixel_mask.cpp side_thread.cpp strip.cpp thread_pool.cpp
  LIBRARIES Threads::Threads ${CMAKE_DL_LIBS})

set_property(SOURCE module.cpp PROPERTY COMPILE_DEFINITIONS
  PXCMP_MODULE_SUBDIR="${PXCMP_MODULE_SUBDIR}")
