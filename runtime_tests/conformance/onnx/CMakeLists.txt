# Debian's python3-onnx belongs to the system's interpreter, which need not be the first on the PATH.
find_path(AXIAL_ONNX_NODE_TESTS test_abs/model.onnx PATHS /usr/share/libonnx-testdata/data/node)
foreach(python ${Python3_EXECUTABLE} /usr/bin/python3)
  execute_process(COMMAND ${python} -c "import onnx" RESULT_VARIABLE lacks_onnx ERROR_QUIET)
  if(NOT lacks_onnx)
    set(onnx_python ${python})
    break()
  endif()
endforeach()
if(NOT AXIAL_ONNX_NODE_TESTS OR NOT onnx_python)
  skip_test(onnx "libonnx-testdata or python3-onnx")
  return()
endif()

add_custom_command(OUTPUT cases.cpp
  COMMAND ${onnx_python} ${CMAKE_CURRENT_SOURCE_DIR}/generate.py ${AXIAL_ONNX_NODE_TESTS} cases.cpp
  DEPENDS generate.py layers.py translate.py ${PROJECT_SOURCE_DIR}/docs/conformance.md)
add_executable(onnx_tests main.cpp cases.cpp)
target_include_directories(onnx_tests PRIVATE .)
target_compile_options(onnx_tests PRIVATE -O0)
target_link_libraries(onnx_tests PRIVATE axial::axial)
axial_warnings(onnx_tests)
add_test(NAME onnx COMMAND onnx_tests)
