find_package(doctest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(Threads REQUIRED)
include_directories(.)

# add_typed_tests(NAME PATTERN...) adds the matching sources to `typed_tests`, as one file if tests are joined.
function(add_typed_tests name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  list(FILTER sources EXCLUDE REGEX "server_test")
  if(NOT name STREQUAL evaluator)
    list(FILTER sources EXCLUDE REGEX "/(elementwise|math)_test")
  endif()
  join_tests(sources ${name}.cpp)
  target_sources(typed_tests PRIVATE ${sources})
  # Optimising code that only calls the library takes minutes.
  if(NOT name STREQUAL evaluator)
    set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -O0)
  endif()
endfunction()

if(AXIAL_TYPED_BUILD)
  import_typed(typed_tests)
else()
  add_library(typed_tests STATIC)
  add_typed_tests(evaluator ops/math/elementwise_test.cpp ops/math/math_test.cpp)
  add_typed_tests(core shape/*_test.cpp tensor/*_test.cpp ops/math/*_test.cpp ops/layout/*_test.cpp)
  add_typed_tests(sequences ops/sequence/*_test.cpp)
  add_typed_tests(whole_models io/*_test.cpp graph/*_test.cpp reflect/*_test.cpp custom/*_test.cpp)
  if(AXIAL_TEST_COMPOSED)
    add_typed_tests(composed ops/*_test.cpp ops/index/*_test.cpp ops/image/*_test.cpp nn/*_test.cpp
                             conformance/pytorch/*_test.cpp docs/*_test.cpp)
    add_typed_tests(gradients grad/*_test.cpp)
    add_typed_tests(shards distributed/ordinary/*_test.cpp)
  endif()
  target_include_directories(typed_tests PRIVATE ../examples ../static_tests)
  target_compile_definitions(typed_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS AXIAL_TESTS="${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(typed_tests PRIVATE axial::axial doctest::doctest rapidcheck)
  axial_warnings(typed_tests)
endif()

add_executable(runtime_tests support/main.cpp)
target_compile_options(runtime_tests PRIVATE -O0)
target_link_libraries(runtime_tests PRIVATE -Wl,--whole-archive typed_tests -Wl,--no-whole-archive test_reference
                                            doctest::doctest rapidcheck Threads::Threads)
axial_warnings(runtime_tests)

add_test(NAME runtime.large COMMAND runtime_tests --test-suite=large)
set_tests_properties(runtime.large PROPERTIES ENVIRONMENT "${threads}" COST 100)
add_test_per_instruction_set(runtime runtime_tests --test-suite-exclude=large)

# Runs a script with the Python that AXIAL_PYTHON names, which has the peers' packages, or else skips it.
set(python_with_packages sh -c "[ -n \"$AXIAL_PYTHON\" ] || exit 77 && exec \"$AXIAL_PYTHON\" -B \"$@\"" -)

add_executable(tokenize models/common/tokenize.cpp)
target_compile_options(tokenize PRIVATE -O0)
target_link_libraries(tokenize PRIVATE examples_common)
axial_warnings(tokenize)
add_test(NAME tokenizer COMMAND ${python_with_packages} ${CMAKE_CURRENT_SOURCE_DIR}/models/common/tokenizer_test.py
                                $<TARGET_FILE:tokenize>)
set_tests_properties(tokenizer PROPERTIES SKIP_RETURN_CODE 77)

add_executable(minilm_tests support/main.cpp models/minilm/parts_test.cpp)
target_compile_options(minilm_tests PRIVATE -O0)
target_link_libraries(minilm_tests PRIVATE minilm test_reference doctest::doctest)
axial_warnings(minilm_tests)
add_test(NAME minilm.parts COMMAND minilm_tests)
add_test(NAME minilm COMMAND ${embed_test} $<TARGET_FILE:embed>)
set_tests_properties(minilm PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT OMP_WAIT_POLICY=passive)

if(TARGET whisper AND AXIAL_TEST_CONFORMANCE)
  add_executable(whisper_tests models/whisper/audio_test.cpp models/whisper/parts_test.cpp)
  target_compile_definitions(whisper_tests PRIVATE AXIAL_TESTS="${CMAKE_CURRENT_SOURCE_DIR}")
  target_compile_options(whisper_tests PRIVATE -O0)
  target_link_libraries(whisper_tests PRIVATE whisper doctest::doctest)
  axial_warnings(whisper_tests)
  add_test(NAME whisper.parts COMMAND whisper_tests)
  add_test(NAME whisper COMMAND ${transcribe_test} $<TARGET_FILE:transcribe>)
  set_tests_properties(whisper whisper.parts PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT OMP_WAIT_POLICY=passive)
endif()

add_test(NAME chat COMMAND ${chat_test} $<TARGET_FILE:chat>)
set_tests_properties(chat PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
if(TARGET chat_ranks)
  add_test(NAME ranks.chat COMMAND ${chat_ranks_test} $<TARGET_FILE:chat_ranks>)
endif()

add_test(NAME train COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/models/train/train_test.py $<TARGET_FILE:train>)
set_tests_properties(train PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
if(TARGET train_ranks)
  add_test(NAME ranks.train COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/models/train/ranks_test.py
                                    $<TARGET_FILE:train> $<TARGET_FILE:train_ranks>)
endif()

add_test(NAME example.tagger COMMAND tagger)
set_tests_properties(example.tagger PROPERTIES
  PASS_REGULAR_EXPRESSION "^12 frames:[ 0-3]*, as alone\n4 frames:[ 0-3]*, as alone\n9 frames:[ 0-3]*, as alone\n$")
add_test(NAME example.vgg COMMAND vgg)
set_tests_properties(example.vgg PROPERTIES PASS_REGULAR_EXPRESSION "=2, Maps:64, Windowed<Height.*=16, .*=24, Maps:64.\nThey agree")
add_test(NAME example.own_operation COMMAND own_operation)

add_executable(server_tests tensor/server_test.cpp)
target_link_libraries(server_tests PRIVATE axial::axial doctest::doctest Threads::Threads)
target_compile_options(server_tests PRIVATE -O0)
axial_warnings(server_tests)
add_test(NAME server COMMAND server_tests)
set_tests_properties(server PROPERTIES ENVIRONMENT "${threads};TSAN_OPTIONS=ignore_noninstrumented_modules=1")
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  # The sanitizers have an operator new of their own.
  target_compile_definitions(server_tests PRIVATE AXIAL_SANITIZED)
endif()

# The sanitizers have an operator new of their own.
if(NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  add_executable(growth_tests growth/growth_test.cpp)
  target_link_libraries(growth_tests PRIVATE axial::axial doctest::doctest)
  target_compile_options(growth_tests PRIVATE -O0)
  axial_warnings(growth_tests)
  add_test(NAME growth COMMAND growth_tests)
  set_tests_properties(growth PROPERTIES ENVIRONMENT "${threads}")
endif()

add_subdirectory(distributed)
add_subdirectory(io/exchange)
add_subdirectory(io/mdspan)
add_subdirectory(ops/math/fast_math)
if(AXIAL_TEST_CONFORMANCE)
  add_subdirectory(conformance/onnx)
endif()

add_test(NAME docs COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/docs/docs_test.py
                           $<TARGET_FILE:first_program> $<TARGET_FILE:draw> $<TARGET_FILE:runtime_tests> ${boost_flags})
add_test(NAME tutorial COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/docs/tutorial_test.py $<TARGET_FILE:axial>)

# Never built: it tells clang-tidy how to read the tutorial's solutions.
file(GLOB solutions ${PROJECT_SOURCE_DIR}/tutorial/solutions/*.cpp)
join_programs(solutions solutions.cpp "#include <axial/grad.hpp>\n#include \"${PROJECT_SOURCE_DIR}/tutorial/expect.hpp\"\n")
add_library(solutions OBJECT EXCLUDE_FROM_ALL ${solutions})
target_link_libraries(solutions PRIVATE axial::axial)

foreach(way installed shape_only subdirectory fetched)
  add_test(NAME package.${way} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/package/run ${way})
endforeach()
set_tests_properties(package.installed PROPERTIES ENVIRONMENT "${mpi_environment}")
# Each release's examples and tutorial, against the library of this build.
if(AXIAL_INSTALL)
  foreach(release c0cac83)
    add_test(NAME package.release.${release} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/package/release/run ${release} ${PROJECT_BINARY_DIR})
    set_tests_properties(package.release.${release} PROPERTIES SKIP_RETURN_CODE 77 COST 300)
  endforeach()
endif()
# The second then finds the objects of the first in ccache.
set_tests_properties(package.fetched PROPERTIES DEPENDS package.subdirectory)
