find_package(doctest REQUIRED)
find_package(Threads REQUIRED)

# The tests that include emulated.cuh look into the emulator. The others run on a GPU too.
file(GLOB all_tests CONFIGURE_DEPENDS *_test.cu ../../models/*_test.cu)
foreach(test IN LISTS all_tests)
  file(STRINGS ${test} needs_emulator REGEX "^#include \"support/cuda/emulated.cuh\"")
  file(STRINGS ${test} has_both_forms REGEX "^#ifdef AXIAL_EMULATED")
  if(has_both_forms OR NOT needs_emulator)
    list(APPEND tests ${test})
  endif()
endforeach()

# These take too long to compile for every run.
file(GLOB slow_tests CONFIGURE_DEPENDS slow/*.cu)

# This one runs on several ranks.
set(nccl_test ${CMAKE_CURRENT_SOURCE_DIR}/ranks/nccl_test.cu)

function(add_cuda_tests target)
  add_executable(${target} ${ARGN})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/runtime_tests)
  target_compile_definitions(${target} PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
  target_link_libraries(${target} PRIVATE test_reference doctest::doctest Threads::Threads)
  axial_warnings(${target})
endfunction()

# add_device_tests(TARGET SOURCE...) is for nvcc.
function(add_device_tests target)
  set(sources ${ARGN})
  join_tests(sources ${target}.cu)
  add_cuda_tests(${target} ../../support/cuda/main.cpp ${sources})
  target_link_libraries(${target} PRIVATE axial::cuda)
  # This is for the host code alone.
  target_compile_options(${target} PRIVATE $<IF:$<COMPILE_LANGUAGE:CUDA>,-Xcompiler=-O0,-O0>)
  compile_only_for(${target} 90a-real)
endfunction()

if(TARGET axial::cuda)
  # nvcc takes seven minutes for all tests. Where only the emulator can run them, that is left to the slow checks.
  add_device_tests(all_device_tests ${tests})
  set_target_properties(all_device_tests PROPERTIES EXCLUDE_FROM_ALL ON)
  if(only_compiles_cuda)
    add_device_tests(device_tests operations_test.cu space_test.cu)
  else()
    add_device_tests(device_tests ${tests})
  endif()
  if(NOT BUILD_TESTING)
    add_device_tests(device_slow_tests ${slow_tests})
  endif()
  add_test(NAME cuda.device COMMAND device_tests)
  add_test(NAME cuda.no_device COMMAND device_tests "--test-case=without a GPU*" --no-skip)
  add_test(NAME cuda.minilm COMMAND ${embed_test} $<TARGET_FILE:embed> --cuda)
  add_test(NAME cuda.minilm.half COMMAND ${embed_test} $<TARGET_FILE:embed> --cuda --half)
  add_test(NAME cuda.chat COMMAND ${chat_test} $<TARGET_FILE:chat> --cuda)
  set_tests_properties(cuda.device cuda.minilm cuda.minilm.half cuda.chat PROPERTIES SKIP_RETURN_CODE 77)
  if(TARGET transcribe)
    add_test(NAME cuda.whisper COMMAND ${transcribe_test} $<TARGET_FILE:transcribe> --cuda)
    add_test(NAME cuda.whisper.half COMMAND ${transcribe_test} $<TARGET_FILE:transcribe> --cuda --half)
    set_tests_properties(cuda.whisper cuda.whisper.half PROPERTIES SKIP_RETURN_CODE 77)
  endif()
  set_tests_properties(cuda.no_device PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)
endif()

if(TARGET AxialNccl::nccl)
  add_device_tests(nccl_tests ${nccl_test})
  if(TARGET axial::distributed)
    target_compile_definitions(nccl_tests PRIVATE AXIAL_WITH_MPI)
    target_link_libraries(nccl_tests PRIVATE axial::distributed)
  endif()
  add_test(NAME cuda.nccl COMMAND nccl_tests --test-suite=alone)
  set_tests_properties(cuda.nccl PROPERTIES SKIP_RETURN_CODE 77)
  if(NOT BUILD_SHARED_LIBS)
    # Only a program with a collective loads the library.
    add_test(NAME cuda.nccl.loading COMMAND sh -c "ldd \"$0\" | grep libnccl && ! ldd \"$1\" | grep libnccl"
                                            $<TARGET_FILE:nccl_tests> $<TARGET_FILE:device_tests>)
  endif()
endif()

if(BUILD_TESTING AND AXIAL_TEST_EMULATED)
  add_subdirectory(../../support/emulator ${PROJECT_BINARY_DIR}/runtime_tests/support/emulator)
endif()
