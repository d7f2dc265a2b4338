# The target axial::axial.
find_package(hwy 1.0 REQUIRED CONFIG)
find_package(nlohmann_json 3.9 REQUIRED CONFIG)
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
find_package(AxialZip REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS kernels/common/*.cpp kernels/cpu/*.cpp src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/src/((backend|grad|distributed)/cuda/[^/]*|distributed/mpi/[^/]*|ops/cuda_capture.cpp)$")
add_library(axial ${sources})
include(cmake/sentences.cmake)
join_sources(axial support kernels/common/*.cpp kernels/cpu/*.cpp)
join_sources(axial attention kernels/cpu/products/attention*.cpp)
join_sources(axial products kernels/cpu/products/[c-q]*.cpp)
join_sources(axial images kernels/cpu/images/*.cpp)
join_sources(axial index kernels/cpu/index/*.cpp)
join_sources(axial norms kernels/cpu/reductions/normalize*.cpp)
join_sources(axial shapes src/backend/*.cpp src/backend/host/*.cpp src/backend/trace/*.cpp src/tensor/*.cpp src/ops/*.cpp
             src/ops/*/*.cpp src/nn/*.cpp src/graph/*.cpp src/reflect/*.cpp)
# Projects that take no gradient build these too, and should hardly wait for them.
always_join_sources(axial gradients src/grad/*.cpp)
always_join_sources(axial traced_gradients src/grad/traced/*.cpp)
always_join_sources(axial shards src/distributed/*.cpp)
join_sources(axial files src/io/*.cpp)
# Only these need libzip, which with its own libraries takes 2 MB of a process.
join_sources(axial archives src/io/any_file.cpp src/io/npz.cpp)
add_library(axial::axial ALIAS axial)
set_target_properties(axial PROPERTIES DEFINE_SYMBOL "" POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION})
target_include_directories(axial PRIVATE kernels kernels/cpu src ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(axial PUBLIC axial::shape
                            PRIVATE AxialZip::zip hwy::hwy OpenMP::OpenMP_CXX $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# Under a sanitizer, clang cannot vectorise the `omp simd` loops, and would warn about each.
target_compile_options(axial PRIVATE -fno-semantic-interposition $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
axial_library(axial)
# A compiler takes minutes to optimise the unrolled loops of these files with the sanitizers' checks in them.
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  file(GLOB vector_loops kernels/cpu/simd/*.cpp)
  set_source_files_properties(${vector_loops} PROPERTIES COMPILE_OPTIONS -O0)
endif()
# So it does for src/, which has no kernels. An option on the sources themselves would take them out of their groups.
if(CMAKE_CXX_FLAGS MATCHES -fsanitize AND NOT AXIAL_BUILD_FUZZER)
  set(groups shapes gradients traced_gradients shards files archives)
  list(TRANSFORM groups REPLACE ".+" "${PROJECT_BINARY_DIR}/CMakeFiles/axial.dir/Unity/unity_\\0_cxx.cxx")
  set_source_files_properties(${groups} PROPERTIES COMPILE_OPTIONS -O0)
endif()

if(AXIAL_BUILD_FUZZER)
  file(GLOB parsers src/io/*.cpp)
  set_source_files_properties(${parsers} PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
endif()
