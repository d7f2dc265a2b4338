# The target axial::cuda, where there is a CUDA Toolkit.
set(AXIAL_CUDA_SOURCES
  kernels/cuda/blas.cpp
  kernels/cuda/cell.cu
  kernels/cuda/checks.cpp
  kernels/cuda/context.cpp
  kernels/cuda/epilogue.cpp
  kernels/cuda/graph.cpp
  kernels/cuda/graph_memory.cpp
  kernels/cuda/groups.cpp
  kernels/cuda/images.cpp
  kernels/cuda/linear.cpp
  kernels/cuda/list_packed.cu
  kernels/cuda/memory.cpp
  kernels/cuda/numbering.cpp
  kernels/cuda/pack_rows.cu
  kernels/cuda/product.cpp
  kernels/cuda/queue.cpp
  kernels/cuda/random.cu
  kernels/cuda/reduce.cpp
  kernels/cuda/single_product.cpp
  kernels/cuda/stage.cu
  kernels/cuda/tables.cpp
  kernels/cuda/thin_products.cu
  kernels/cuda/tiles.cpp
  src/backend/cuda/backend.cpp
  src/ops/cuda_capture.cpp)
list(TRANSFORM AXIAL_CUDA_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/)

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

# compile_quickly_in_ci(TARGET GPU...) is for a program that CI cannot run: it leaves out the other default GPUs, and
# does not optimise the host's code.
function(compile_quickly_in_ci target)
  if(AXIAL_JOIN_TESTS AND CMAKE_CUDA_ARCHITECTURES STREQUAL AXIAL_DEFAULT_GPUS)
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
