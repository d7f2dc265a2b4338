# libzip, as the target AxialZip::zip. Its own CMake package fails on Debian unless its tools are installed too.
find_path(AXIAL_ZIP_INCLUDE_DIR zip.h)
find_library(AXIAL_ZIP_LIBRARY zip)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(AxialZip REQUIRED_VARS AXIAL_ZIP_LIBRARY AXIAL_ZIP_INCLUDE_DIR
  REASON_FAILURE_MESSAGE "Axial needs libzip. On Debian and Ubuntu that is libzip-dev.")
if(AxialZip_FOUND AND NOT TARGET AxialZip::zip)
  add_library(AxialZip::zip UNKNOWN IMPORTED GLOBAL)
  set_target_properties(AxialZip::zip PROPERTIES IMPORTED_LOCATION ${AXIAL_ZIP_LIBRARY}
                                                 INTERFACE_INCLUDE_DIRECTORIES ${AXIAL_ZIP_INCLUDE_DIR})
endif()
