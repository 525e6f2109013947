find_package(nlohmann_json REQUIRED)

pxcmp_add_layer(report
  SOURCES junit.cpp read_results.cpp result_line.cpp
  USES compare write
  LIBRARIES nlohmann_json::nlohmann_json)
