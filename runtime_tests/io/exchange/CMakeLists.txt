add_executable(files files.cpp)
target_link_libraries(files PRIVATE axial::axial)
target_compile_options(files PRIVATE -O0)
axial_warnings(files)
add_dependencies(embedding_examples files)

if(AXIAL_BUILD_FUZZER)
  add_executable(fuzzer fuzzer.cpp)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzzer OBJECT EXCLUDE_FROM_ALL fuzzer.cpp)
endif()
target_link_libraries(fuzzer PRIVATE axial::axial)
target_compile_options(fuzzer PRIVATE -O0)

# These take the Python that AXIAL_PYTHON names, which has NumPy, ml_dtypes, safetensors, gguf, and perhaps PyTorch.
set(python sh -c "[ -n \"$AXIAL_PYTHON\" ] || exit 77 && exec \"$AXIAL_PYTHON\" -B \"$@\"" -)
add_test(NAME exchange.files COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/files_test.py $<TARGET_FILE:files>)
add_test(NAME exchange.gguf COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/gguf_test.py $<TARGET_FILE:files>)
add_test(NAME exchange.dlpack COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/dlpack_test.py)
set_tests_properties(exchange.files exchange.gguf exchange.dlpack PROPERTIES SKIP_RETURN_CODE 77
  ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/examples/embedding:${PROJECT_SOURCE_DIR}/examples/embedding)

add_test(NAME example.serve COMMAND serve)
set_tests_properties(example.serve PROPERTIES
  PASS_REGULAR_EXPRESSION "total +72,580\n2 3 .Batch=2, Time=3{3,1}.\n8 of 8 answers")
add_test(NAME example.wrap_memory COMMAND wrap_memory)
set_tests_properties(example.wrap_memory PROPERTIES PASS_REGULAR_EXPRESSION "^6000 3210 6540\n$")
