find_package(doctest REQUIRED)
find_package(Threads REQUIRED)

set(tests algebra_test.cu attention_test.cu copy_test.cu large_test.cu map_test.cu product_test.cu reduce_test.cu
          space_test.cu)
list(TRANSFORM tests PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)

function(add_cuda_tests target)
  add_executable(${target} ${ARGN} ${PROJECT_SOURCE_DIR}/runtime_tests/reference.cpp)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/runtime_tests ${PROJECT_SOURCE_DIR}/runtime_tests/cuda)
  target_compile_definitions(${target} PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
  target_link_libraries(${target} PRIVATE doctest::doctest Threads::Threads)
  axial_warnings(${target})
endfunction()

if(TARGET axial::cuda)
  set(sources ${tests})
  join_tests(sources joined.cu)
  add_cuda_tests(device_tests main.cpp ${sources})
  target_link_libraries(device_tests PRIVATE axial::cuda)
  # This is for the host code alone.
  target_compile_options(device_tests PRIVATE $<IF:$<COMPILE_LANGUAGE:CUDA>,-Xcompiler=-O0,-O0>)
  if(AXIAL_JOIN_TESTS AND CMAKE_CUDA_ARCHITECTURES STREQUAL "80-real;90")
    # Both GPUs' code from one PTX spares a third of the time.
    set_target_properties(device_tests PROPERTIES CUDA_ARCHITECTURES OFF)
    target_compile_options(device_tests PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:SHELL:-arch=compute_80 -code=sm_80,sm_90>")
  endif()
  add_test(NAME cuda.device COMMAND device_tests)
  add_test(NAME cuda.no_device COMMAND device_tests "--test-case=without a GPU*" --no-skip)
  add_test(NAME cuda.minilm COMMAND ${embed_test} $<TARGET_FILE:embed> --cuda)
  set_tests_properties(cuda.device cuda.minilm PROPERTIES SKIP_RETURN_CODE 77)
  set_tests_properties(cuda.no_device PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)
endif()

if(BUILD_TESTING AND AXIAL_TEST_EMULATED)
  add_subdirectory(emulator)
endif()
