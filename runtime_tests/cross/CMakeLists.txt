# What a build for another processor runs besides the kernel table. The whole typed suite would take too long to emulate.
find_package(doctest REQUIRED)

# Highway leaves its fallback out where every processor has vectors.
target_compile_definitions(axial PRIVATE HWY_COMPILE_ALL_ATTAINABLE)

set(evaluator ../ops/math/elementwise_test.cpp ../ops/math/math_test.cpp)
join_tests(evaluator evaluator.cpp)
add_executable(evaluator_tests ../support/main.cpp ${evaluator} ../nn/quantized_linear_test.cpp)
set_source_files_properties(../support/main.cpp ../nn/quantized_linear_test.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_include_directories(evaluator_tests PRIVATE ..)
target_compile_definitions(evaluator_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_link_libraries(evaluator_tests PRIVATE test_reference)
axial_warnings(evaluator_tests)
add_test(NAME evaluator COMMAND evaluator_tests)

list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "' '" emulator)
file(GENERATE OUTPUT embed CONTENT "#!/bin/sh\nexec '${emulator}' '$<TARGET_FILE:embed>' \"$@\"\n"
     FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
# This one compares six lines with their expected values. Emulating all of them would take too long.
# CMake would give the target Python3::Interpreter to the emulator, too.
add_test(NAME minilm COMMAND ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/runtime_tests/models/minilm/embed_test.py
                             ${CMAKE_CURRENT_BINARY_DIR}/embed Embed.test_reads_windows_text_from_standard_input)

set_tests_properties(evaluator minilm PROPERTIES ENVIRONMENT "${threads}" SKIP_RETURN_CODE 77)
