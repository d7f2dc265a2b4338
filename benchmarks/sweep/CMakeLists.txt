# The library that sweep.py loads. All rows take minutes to compile, so the tuning of a few can leave the others out.
set(AXIAL_SWEEP_ROWS "" CACHE STRING "The rows of operations.inc that the sweep has; by default, all")
mark_as_advanced(AXIAL_SWEEP_ROWS)
list(JOIN AXIAL_SWEEP_ROWS "," rows)

add_library(sweep MODULE library.cpp batch_major.cpp time_major.cpp channels_first.cpp)
target_include_directories(sweep PRIVATE ${PROJECT_SOURCE_DIR}/runtime_tests/support)
target_compile_definitions(sweep PRIVATE AXIAL_SWEEP_ROWS=",${rows},")
target_link_libraries(sweep PRIVATE axial::axial nlohmann_json::nlohmann_json)
set_target_properties(sweep PROPERTIES CXX_VISIBILITY_PRESET hidden)
axial_warnings(sweep)
