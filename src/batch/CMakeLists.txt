pxcmp_add_layer(batch
  SOURCES
    batch.cpp
    folder_pairs.cpp
    folder_walk.cpp
    image_files.cpp
    list_pairs.cpp
    memory_budget.cpp
    pattern_set.cpp
    picture_folder.cpp
    record_reader.cpp
    scheduler.cpp
    worker.cpp
  USES pair)
