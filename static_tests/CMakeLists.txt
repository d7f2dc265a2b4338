# These pass by compiling. The first two also show that the shape layer needs nothing else.
add_library(static_shape_tests OBJECT axis_test.cpp rules_test.cpp)
target_link_libraries(static_shape_tests PRIVATE axial::shape)
axial_warnings(static_shape_tests)
add_library(static_tensor_tests OBJECT tensor_test.cpp)
target_link_libraries(static_tensor_tests PRIVATE axial::axial)
axial_warnings(static_tensor_tests)

set(check Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_errors.py)
add_test(NAME errors.coverage COMMAND ${check} coverage)

file(GLOB programs CONFIGURE_DEPENDS must_not_compile/*.cpp)

set(AXIAL_ERROR_COMPILERS g++ clang++ nvcc CACHE STRING "The compilers whose messages are checked")
foreach(name IN LISTS AXIAL_ERROR_COMPILERS)
  unset(compiler)
  find_program(compiler ${name} PATHS /usr/local/cuda/bin NO_CACHE)
  if(NOT compiler)
    add_test(NAME errors.${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${name} is not installed")
    set_tests_properties(errors.${name} PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
    continue()
  endif()
  add_test(NAME errors.${name}.fixed COMMAND ${check} fixed ${compiler} ${boost_flags})
  foreach(program IN LISTS programs)
    get_filename_component(case ${program} NAME_WLE)
    add_test(NAME errors.${name}.${case} COMMAND ${check} ${program} ${compiler} ${boost_flags})
  endforeach()
endforeach()

# Never built: it tells clang-tidy how to read the corrected programs.
add_library(corrected_programs OBJECT EXCLUDE_FROM_ALL ${programs})
target_compile_definitions(corrected_programs PRIVATE FIXED)
target_include_directories(corrected_programs PRIVATE .)
target_link_libraries(corrected_programs PRIVATE axial::axial)
