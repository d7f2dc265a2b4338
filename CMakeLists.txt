cmake_minimum_required(VERSION 3.21)
project(axial VERSION 0.1.0 DESCRIPTION "Tensors whose axes are named types" LANGUAGES CXX)

include(GNUInstallDirs)

if(PROJECT_IS_TOP_LEVEL)
  include(CTest)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
  endif()
  set(CMAKE_CXX_STANDARD 17 CACHE STRING "The C++ standard")
  set(CMAKE_CXX_EXTENSIONS OFF)
endif()

option(AXIAL_OPTIMIZE_KERNELS "Optimise the compiled library even in a debug build" ON)
option(AXIAL_WARNINGS_AS_ERRORS "Fail on warnings in Axial's own code" OFF)
option(AXIAL_BUILD_EXAMPLES "Build the examples even without the tests" OFF)
option(AXIAL_BUILD_BENCHMARKS "Build the benchmarks, with the peers that are installed" OFF)
option(AXIAL_BUILD_GPU_CHECKS "Build the device tests and the GPU benchmarks, even without the other tests" OFF)
option(AXIAL_BUILD_FUZZER "Build the fuzzer of the file formats, which needs clang++ and a sanitizer" OFF)
option(AXIAL_TEST_EMULATED "Test the CUDA kernels on the CPU, which needs Boost.Context" ON)
option(AXIAL_TEST_COMPOSED "Test the operations that are composed from the kernels" ON)
option(AXIAL_TEST_CONFORMANCE "Test against the results of RETURNN and ONNX" ON)
option(AXIAL_JOIN_TESTS "Compile many tests and sources as one file, which is faster from scratch" OFF)
option(AXIAL_INSTALL "Generate the install rules" ${PROJECT_IS_TOP_LEVEL})

include(cmake/join.cmake)

function(axial_warnings target)
  set(host -Wall -Wextra -Wpedantic -Wconversion -Wno-sign-conversion -Wshadow)
  # The code that nvcc writes for the host compiler is not pedantic C++.
  set(device -Xcompiler=-Wall,-Wextra -Xptxas=-warn-spills)
  if(AXIAL_WARNINGS_AS_ERRORS)
    list(APPEND host -Werror)
    list(APPEND device -Werror=all-warnings -Xptxas=-Werror)
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${host}>" "$<$<COMPILE_LANGUAGE:CUDA>:${device}>")
endfunction()

function(axial_library target)
  if(AXIAL_OPTIMIZE_KERNELS)
    target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Release,RelWithDebInfo,MinSizeRel>>:-O2>)
  endif()
  axial_warnings(${target})
endfunction()

find_package(Boost 1.74 REQUIRED CONFIG)
find_package(hwy 1.0 REQUIRED CONFIG)
find_package(nlohmann_json 3.9 REQUIRED CONFIG)
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
find_package(AxialZip REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(axial_shape INTERFACE)
add_library(axial::shape ALIAS axial_shape)
set_target_properties(axial_shape PROPERTIES EXPORT_NAME shape)
target_compile_features(axial_shape INTERFACE cxx_std_17)
target_include_directories(axial_shape INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                 $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(axial_shape INTERFACE Boost::headers)

add_library(axial
  kernels/common/cache_limit.cpp
  kernels/common/nest.cpp
  kernels/common/offsets.cpp
  kernels/common/overlap.cpp
  kernels/cpu/attention.cpp
  kernels/cpu/copy.cpp
  kernels/cpu/gather.cpp
  kernels/cpu/gemm.cpp
  kernels/cpu/map.cpp
  kernels/cpu/matrix.cpp
  kernels/cpu/memory.cpp
  kernels/cpu/move.cpp
  kernels/cpu/normalize.cpp
  kernels/cpu/product.cpp
  kernels/cpu/random.cpp
  kernels/cpu/reduce.cpp
  kernels/cpu/scan.cpp
  kernels/cpu/simd.cpp
  kernels/cpu/threads.cpp
  src/backend/replay.cpp
  src/tensor/checks.cpp
  src/tensor/kernel_operands.cpp
  src/ops/index/filter.cpp
  src/graph/dot.cpp
  src/graph/graph.cpp
  src/graph/markup.cpp
  src/graph/outline.cpp
  src/graph/picture.cpp
  src/io/array.cpp
  src/io/atomic_file.cpp
  src/io/json.cpp
  src/io/mapped_file.cpp
  src/io/npy.cpp
  src/io/npz.cpp
  src/io/safetensors.cpp
  src/io/tensor_file.cpp
  src/ops/sequence/labels.cpp
  src/nn/kv_ledger.cpp
  src/nn/kv_state.cpp
  src/nn/recurrence.cpp
  src/nn/search.cpp
  src/reflect/parameters.cpp
  src/ops/layout/picks.cpp
  src/tensor/print.cpp
  src/ops/random.cpp
  src/backend/recorder.cpp
  src/backend/host/space.cpp
  src/ops/image/windows.cpp
  src/backend/trace/space.cpp
  src/backend/trace/flops.cpp)
include(cmake/sentences.cmake)
join_sources(axial support kernels/cpu/copy.cpp kernels/cpu/gemm.cpp kernels/cpu/m*.cpp
             kernels/common/*.cpp kernels/cpu/product.cpp kernels/cpu/random.cpp kernels/cpu/threads.cpp)
join_sources(axial shapes src/backend/*.cpp src/backend/host/*.cpp src/backend/trace/*.cpp src/tensor/*.cpp src/ops/*.cpp
             src/ops/*/*.cpp src/nn/*.cpp src/graph/*.cpp src/reflect/*.cpp)
join_sources(axial files src/io/*.cpp)
add_library(axial::axial ALIAS axial)
set_target_properties(axial PROPERTIES DEFINE_SYMBOL "" POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION})
target_include_directories(axial PRIVATE kernels kernels/cpu src ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(axial PUBLIC axial::shape
                            PRIVATE AxialZip::zip hwy::hwy OpenMP::OpenMP_CXX $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# Under a sanitizer, clang cannot vectorise the `omp simd` loops, and would warn about each.
target_compile_options(axial PRIVATE -fno-semantic-interposition $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
axial_library(axial)
# With these checks in its unrolled loops, clang takes minutes over this one file. The g++ build makes them.
if(CMAKE_CXX_FLAGS MATCHES -fsanitize AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  set_source_files_properties(kernels/cpu/simd.cpp PROPERTIES COMPILE_OPTIONS
    -fno-sanitize=pointer-overflow,signed-integer-overflow,alignment,null,object-size,bounds)
endif()

if(AXIAL_BUILD_FUZZER)
  file(GLOB parsers src/io/*.cpp)
  set_source_files_properties(${parsers} PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
endif()

include(cmake/cuda.cmake)

if(AXIAL_INSTALL)
  include(cmake/install.cmake)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
if(BUILD_TESTING OR AXIAL_BUILD_EXAMPLES OR AXIAL_BUILD_BENCHMARKS OR AXIAL_BUILD_GPU_CHECKS)
  # Under the sanitizers, only the parts that have unit tests are built.
  if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
    set(only_if_needed EXCLUDE_FROM_ALL)
  endif()
  add_subdirectory(examples ${only_if_needed})
endif()
if(BUILD_TESTING OR AXIAL_BUILD_GPU_CHECKS)
  find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
  set(embed_test Python3::Interpreter ${PROJECT_SOURCE_DIR}/runtime_tests/models/minilm/embed_test.py)
  set(transcribe_test Python3::Interpreter ${PROJECT_SOURCE_DIR}/runtime_tests/models/whisper/transcribe_test.py)
  add_subdirectory(runtime_tests/backend/cuda)
endif()
if(BUILD_TESTING)
  # For the tests that call a compiler themselves.
  get_target_property(boost_flags Boost::headers INTERFACE_INCLUDE_DIRECTORIES)
  list(REMOVE_ITEM boost_flags ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
  list(TRANSFORM boost_flags PREPEND -I)
  add_subdirectory(static_tests)
  add_subdirectory(runtime_tests)
endif()
if(AXIAL_BUILD_BENCHMARKS OR AXIAL_BUILD_GPU_CHECKS)
  add_subdirectory(benchmarks)
endif()
