# NCCL 2.13 or later, as the target AxialNccl::nccl. Set AxialNccl_ROOT if it is not beside the CUDA Toolkit.
find_path(AXIAL_NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
find_library(AXIAL_NCCL_LIBRARY NAMES nccl libnccl.so.2 HINTS ${CUDAToolkit_LIBRARY_DIR})
if(AXIAL_NCCL_INCLUDE_DIR)
  file(STRINGS ${AXIAL_NCCL_INCLUDE_DIR}/nccl.h AxialNccl_VERSION REGEX "^#define NCCL_(MAJOR|MINOR|PATCH) ")
  list(TRANSFORM AxialNccl_VERSION REPLACE ".* " "")
  list(JOIN AxialNccl_VERSION . AxialNccl_VERSION)
endif()
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(AxialNccl REQUIRED_VARS AXIAL_NCCL_LIBRARY AXIAL_NCCL_INCLUDE_DIR VERSION_VAR AxialNccl_VERSION
  REASON_FAILURE_MESSAGE "Set AxialNccl_ROOT to the folder of NCCL 2.13 or later, or build Axial with AXIAL_NCCL=OFF.")
if(AxialNccl_FOUND AND NOT TARGET AxialNccl::nccl)
  add_library(AxialNccl::nccl UNKNOWN IMPORTED GLOBAL)
  set_target_properties(AxialNccl::nccl PROPERTIES IMPORTED_LOCATION ${AXIAL_NCCL_LIBRARY}
                                                   INTERFACE_INCLUDE_DIRECTORIES ${AXIAL_NCCL_INCLUDE_DIR})
endif()
