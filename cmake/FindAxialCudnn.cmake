# cuDNN 9 or later, as the target AxialCudnn::cudnn. Set AxialCudnn_ROOT if it is not beside the CUDA Toolkit.
find_path(AXIAL_CUDNN_INCLUDE_DIR cudnn_graph.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
find_library(AXIAL_CUDNN_LIBRARY NAMES cudnn libcudnn.so.9 HINTS ${CUDAToolkit_LIBRARY_DIR})
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(AxialCudnn REQUIRED_VARS AXIAL_CUDNN_LIBRARY AXIAL_CUDNN_INCLUDE_DIR
  REASON_FAILURE_MESSAGE "Set AxialCudnn_ROOT to the folder of cuDNN 9 or later, or build Axial with AXIAL_CUDNN=OFF.")
if(AxialCudnn_FOUND AND NOT TARGET AxialCudnn::cudnn)
  add_library(AxialCudnn::cudnn UNKNOWN IMPORTED GLOBAL)
  set_target_properties(AxialCudnn::cudnn PROPERTIES IMPORTED_LOCATION ${AXIAL_CUDNN_LIBRARY}
                                                     INTERFACE_INCLUDE_DIRECTORIES ${AXIAL_CUDNN_INCLUDE_DIR})
endif()
