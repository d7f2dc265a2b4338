# The target axial::cuda, where there is a CUDA Toolkit.
file(GLOB AXIAL_CUDA_SOURCES CONFIGURE_DEPENDS kernels/cuda/*.cpp kernels/cuda/*.cu src/backend/cuda/*.cpp src/ops/cuda_capture.cpp
     src/grad/cuda/*.cu)
list(FILTER AXIAL_CUDA_SOURCES EXCLUDE REGEX "cudnn\\.cpp$")

set(AXIAL_CUDA AUTO CACHE STRING "Build axial::cuda: ON, OFF, or AUTO for where it can be built")
set(AXIAL_CUDNN AUTO CACHE STRING "Give convolutions to cuDNN: ON, OFF, or AUTO for where it is installed")
if(NOT AXIAL_CUDA)
  return()
endif()

set(AXIAL_DEFAULT_GPUS "75-real;80-real;90a-real;90-virtual")

# A language must be enabled above all its users, so inside another project that is the project's choice.
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CUDA_COMPILER_LOADED)
  find_package(CUDAToolkit 12.0 QUIET)
  if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
    if(NOT DEFINED ENV{CUDACXX})
      set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "The CUDA compiler")
    endif()
    # Not `native`, which does not configure without a GPU.
    if(NOT DEFINED ENV{CUDAARCHS})
      set(CMAKE_CUDA_ARCHITECTURES "${AXIAL_DEFAULT_GPUS}" CACHE STRING "The GPUs to compile for")
    endif()
    set(CMAKE_CUDA_STANDARD 17 CACHE STRING "The C++ standard of CUDA files")
    enable_language(CUDA)
  endif()
endif()
if(CMAKE_CUDA_COMPILER_LOADED)
  find_package(CUDAToolkit 12.0 QUIET)
endif()
if(NOT CMAKE_CUDA_COMPILER_LOADED OR NOT CUDAToolkit_FOUND)
  if(NOT AXIAL_CUDA STREQUAL AUTO)
    message(FATAL_ERROR "axial::cuda needs nvcc from CUDA 12 or later. Put it on the PATH, or set CUDAToolkit_ROOT. "
                        "A project that includes Axial must enable the language CUDA first.")
  endif()
  return()
endif()

# compile_only_for(TARGET GPU...) is for a program that a test build without a GPU compiles but cannot run. It leaves out
# the other default GPUs, and does not optimise the host's code.
function(compile_only_for target)
  if(AXIAL_JOIN_TESTS AND BUILD_TESTING AND CMAKE_CUDA_ARCHITECTURES STREQUAL AXIAL_DEFAULT_GPUS)
    set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES "${ARGN}")
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-O0>)
  endif()
endfunction()

set(sources ${AXIAL_CUDA_SOURCES})
list(FILTER sources EXCLUDE REGEX "\\.cu$")
set(kernels ${AXIAL_CUDA_SOURCES})
list(FILTER kernels INCLUDE REGEX "\\.cu$")
join_tests(kernels cuda_kernels.cu)
join_tests(sources cuda_sources.cpp)
add_library(axial_cuda ${sources} ${kernels})
add_library(axial::cuda ALIAS axial_cuda)
set_target_properties(axial_cuda PROPERTIES EXPORT_NAME cuda POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION})
target_include_directories(axial_cuda PRIVATE kernels)
target_compile_features(axial_cuda PUBLIC cuda_std_17)
# For the lambdas of map_elements.
target_compile_options(axial_cuda INTERFACE $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--extended-lambda>)
# The same runtime as CMake gives to CUDA files.
string(TOUPPER "${CMAKE_CUDA_RUNTIME_LIBRARY}" runtime)
target_link_libraries(axial_cuda PUBLIC axial::axial $<IF:$<STREQUAL:${runtime},SHARED>,CUDA::cudart,CUDA::cudart_static>
                                 PRIVATE CUDA::cublas CUDA::cublasLt)
if(AXIAL_CUDNN STREQUAL AUTO)
  find_package(AxialCudnn QUIET)
elseif(AXIAL_CUDNN)
  find_package(AxialCudnn REQUIRED)
endif()
if(AxialCudnn_FOUND)
  target_sources(axial_cuda PRIVATE kernels/cuda/cudnn.cpp)
  target_link_libraries(axial_cuda PRIVATE AxialCudnn::cudnn)
else()
  target_sources(axial_cuda PRIVATE kernels/cuda/no_cudnn.cpp)
endif()
axial_library(axial_cuda)
