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

# The corrected programs share one translation unit, which spares most of their time.
set(text "#include <axial/nn.hpp>\n#include <iostream>\n#include \"axes.hpp\"\n#include \"mirror.hpp\"\n")
foreach(program IN LISTS programs)
  list(FIND programs ${program} number)
  string(APPEND text "namespace twin_${number} {\n#include \"${program}\"  // NOLINT\n}\n")
endforeach()
set(twins ${CMAKE_CURRENT_BINARY_DIR}/twins.cpp)
file(GENERATE OUTPUT ${twins} CONTENT "${text}")

# Never built: it tells clang-tidy how to read them.
add_library(twins OBJECT EXCLUDE_FROM_ALL ${twins})
target_compile_definitions(twins PRIVATE FIXED)
target_include_directories(twins PRIVATE .)
target_link_libraries(twins PRIVATE axial::axial)

set(AXIAL_ERROR_COMPILERS g++ clang++ nvcc CACHE STRING "The compilers whose messages are checked")
foreach(name IN LISTS AXIAL_ERROR_COMPILERS)
  unset(compiler)
  find_program(compiler ${name} PATHS /usr/local/cuda/bin NO_CACHE)
  if(NOT compiler)
    add_test(NAME errors.${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${name} is not installed")
    set_tests_properties(errors.${name} PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
    continue()
  endif()
  add_test(NAME errors.${name}.fixed COMMAND ${check} --fixed ${twins} ${compiler} ${boost_flags})
  foreach(program IN LISTS programs)
    get_filename_component(case ${program} NAME_WLE)
    add_test(NAME errors.${name}.${case} COMMAND ${check} ${program} ${compiler} ${boost_flags})
  endforeach()
endforeach()
