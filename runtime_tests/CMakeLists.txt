find_package(doctest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(Threads REQUIRED)
include_directories(.)

# The fused evaluator is compiled into these.
set(evaluator ops/math/elementwise_test.cpp ops/math/math_test.cpp)
# These test the compiled kernels.
set(kernels ops/sequence/attention_test.cpp tensor/large_test.cpp ops/layout/layout_test.cpp ops/math/normalize_test.cpp ops/math/product_test.cpp ops/math/reduce_test.cpp
            io/safetensors_test.cpp ops/sequence/sequence_test.cpp shape/shape_test.cpp tensor/tensor_test.cpp)
# These test what is composed from the kernels.
set(algebra docs/docs_test.cpp graph/dynet_test.cpp ops/layout/pad_test.cpp ops/image/resize_test.cpp ops/index/diagonal_test.cpp ops/math/cumsum_test.cpp ops/index/top_k_test.cpp ops/math/quantize_test.cpp ops/idiom_test.cpp ops/layout/concat_test.cpp ops/property_test.cpp ops/index/scatter_test.cpp shape/template_test.cpp)
set(models ops/sequence/label_test.cpp conformance/pytorch/pytorch_test.cpp nn/beam_search_test.cpp ops/image/window_test.cpp)
set(boundary io/dlpack_test.cpp graph/graph_test.cpp reflect/reflect_test.cpp io/save_test.cpp)
foreach(group evaluator kernels algebra models boundary)
  join_tests(${group} ${group}.cpp)
endforeach()
# Optimising code that only calls the library takes minutes.
set_source_files_properties(support/main.cpp models/minilm/parts_test.cpp support/reference.cpp ${kernels} ${algebra} ${models} ${boundary}
                            PROPERTIES COMPILE_OPTIONS "${quick_to_compile}")
add_executable(runtime_tests support/main.cpp support/reference.cpp ${evaluator} ${kernels})
if(AXIAL_TEST_COMPOSED)
  target_sources(runtime_tests PRIVATE ${algebra} ${models})
endif()
if(AXIAL_TEST_COMPOSED OR NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  target_sources(runtime_tests PRIVATE ${boundary} models/minilm/parts_test.cpp)
  target_link_libraries(runtime_tests PRIVATE minilm)
endif()
target_include_directories(runtime_tests PRIVATE ../static_tests)
target_compile_definitions(runtime_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS AXIAL_TESTS="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(runtime_tests PRIVATE axial::axial doctest::doctest rapidcheck Threads::Threads)
axial_warnings(runtime_tests)

# Three threads, so that the work does not divide evenly, also on a machine with fewer cores.
set(threads OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive)
add_test(NAME runtime.large COMMAND runtime_tests --test-suite=large)
set_tests_properties(runtime.large PROPERTIES ENVIRONMENT "${threads}" COST 100)

# A target that the processor or the installed Highway lacks is skipped. Its fallback is either Emu128 or Scalar.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(targets AVX3_SPR AVX3_ZEN4 AVX3_DL AVX3 AVX2 SSE4 SSE2 Emu128 Scalar)
else()
  set(targets NEON_BF16 NEON NEON_WITHOUT_AES Emu128 Scalar)
endif()
foreach(target IN LISTS targets)
  add_test(NAME runtime.${target} COMMAND runtime_tests --test-suite-exclude=large)
  set_tests_properties(runtime.${target} PROPERTIES ENVIRONMENT "${threads};AXIAL_CPU_TARGET=${target}" SKIP_RETURN_CODE 77)
endforeach()

add_test(NAME minilm COMMAND ${embed_test} $<TARGET_FILE:embed>)
set_tests_properties(minilm PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT OMP_WAIT_POLICY=passive)

if(TARGET whisper AND AXIAL_TEST_CONFORMANCE)
  add_executable(whisper_tests models/whisper/parts_test.cpp)
  target_compile_definitions(whisper_tests PRIVATE AXIAL_TESTS="${CMAKE_CURRENT_SOURCE_DIR}")
  target_compile_options(whisper_tests PRIVATE -O0)
  target_link_libraries(whisper_tests PRIVATE whisper doctest::doctest)
  axial_warnings(whisper_tests)
  add_test(NAME whisper.parts COMMAND whisper_tests)
  add_test(NAME whisper COMMAND ${transcribe_test} $<TARGET_FILE:transcribe>)
  set_tests_properties(whisper whisper.parts PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT OMP_WAIT_POLICY=passive)
endif()

add_test(NAME example.tagger COMMAND tagger)
set_tests_properties(example.tagger PROPERTIES
  PASS_REGULAR_EXPRESSION "^12 frames:[ 0-3]*, as alone\n4 frames:[ 0-3]*, as alone\n9 frames:[ 0-3]*, as alone\n$")
add_test(NAME example.vgg COMMAND vgg)
set_tests_properties(example.vgg PROPERTIES PASS_REGULAR_EXPRESSION "=2, Maps:64, Windowed<Height.*=16, .*=24, Maps:64.\nThey agree")

add_executable(server_tests tensor/server_test.cpp)
target_link_libraries(server_tests PRIVATE axial::axial doctest::doctest Threads::Threads)
target_compile_options(server_tests PRIVATE -O0)
axial_warnings(server_tests)
add_test(NAME server COMMAND server_tests)
set_tests_properties(server PROPERTIES ENVIRONMENT "${threads};TSAN_OPTIONS=ignore_noninstrumented_modules=1")
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  set_target_properties(server_tests PROPERTIES EXCLUDE_FROM_ALL ON COMPILE_DEFINITIONS AXIAL_SANITIZED)
endif()

add_subdirectory(io/exchange ${only_if_needed})
if(AXIAL_TEST_CONFORMANCE)
  add_subdirectory(conformance/onnx)
endif()

add_test(NAME docs COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/docs/docs_test.py
                           $<TARGET_FILE:first_program> $<TARGET_FILE:draw> $<TARGET_FILE:runtime_tests> ${boost_flags})
add_test(NAME tutorial COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/docs/tutorial_test.py $<TARGET_FILE:axial>)

# Never built: it tells clang-tidy how to read the tutorial's solutions.
file(GLOB solutions ${PROJECT_SOURCE_DIR}/tutorial/solutions/*.cpp)
join_programs(solutions solutions.cpp "#include <axial/axial.hpp>\n#include \"${PROJECT_SOURCE_DIR}/tutorial/expect.hpp\"\n")
add_library(solutions OBJECT EXCLUDE_FROM_ALL ${solutions})
target_link_libraries(solutions PRIVATE axial::axial)

foreach(way installed shape_only subdirectory fetched)
  add_test(NAME package.${way} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/package/run ${way})
endforeach()
# The second then finds the objects of the first in ccache.
set_tests_properties(package.fetched PROPERTIES DEPENDS package.subdirectory)
