# The target axial::cuda, where there is a CUDA Toolkit.
set(AXIAL_CUDA_SOURCES
  kernels/cuda/blas.cpp
  kernels/cuda/groups.cpp
  kernels/cuda/memory.cpp
  kernels/cuda/product.cpp
  kernels/cuda/queue.cpp
  kernels/cuda/reduce.cpp
  kernels/cuda/stage.cu
  kernels/cuda/tiles.cpp
  src/cuda.cpp)
list(TRANSFORM AXIAL_CUDA_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/)

set(AXIAL_CUDA AUTO CACHE STRING "Build axial::cuda: ON, OFF, or AUTO for where it can be built")
if(NOT AXIAL_CUDA)
  return()
endif()

# A language must be enabled above all its users, so inside another project that is the project's choice.
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CUDA_COMPILER_LOADED)
  find_package(CUDAToolkit 12.0 QUIET)
  if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
    if(NOT DEFINED ENV{CUDACXX})
      set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "The CUDA compiler")
    endif()
    # Not `native`, which does not configure without a GPU.
    if(NOT DEFINED ENV{CUDAARCHS})
      set(CMAKE_CUDA_ARCHITECTURES "80-real;90" CACHE STRING "The GPUs to compile for")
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

add_library(axial_cuda ${AXIAL_CUDA_SOURCES})
add_library(axial::cuda ALIAS axial_cuda)
set_target_properties(axial_cuda PROPERTIES EXPORT_NAME cuda POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION})
target_compile_features(axial_cuda PUBLIC cuda_std_17)
# The same runtime as CMake gives to CUDA files.
string(TOUPPER "${CMAKE_CUDA_RUNTIME_LIBRARY}" runtime)
target_link_libraries(axial_cuda PUBLIC axial::axial $<IF:$<STREQUAL:${runtime},SHARED>,CUDA::cudart,CUDA::cudart_static>
                                 PRIVATE CUDA::cublas)
axial_library(axial_cuda)
