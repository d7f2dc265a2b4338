include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/axial)

install(DIRECTORY include/axial DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS axial_shape EXPORT axial_targets)
if(TARGET axial)
  get_target_property(AXIAL_LIBRARY_TYPE axial TYPE)
  install(TARGETS axial EXPORT axial_targets)
endif()
install(EXPORT axial_targets NAMESPACE axial:: FILE axial-targets.cmake DESTINATION ${package_dir})
if(TARGET axial_cuda)
  install(TARGETS axial_cuda EXPORT axial_cuda_targets)
  install(EXPORT axial_cuda_targets NAMESPACE axial:: FILE axial-cuda-targets.cmake DESTINATION ${package_dir})
endif()

configure_package_config_file(cmake/axial-config.cmake.in axial-config.cmake INSTALL_DESTINATION ${package_dir})
# A program written against one release works with every later one.
write_basic_package_version_file(axial-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/FindAxialZip.cmake cmake/FindAxialCudnn.cmake
              ${PROJECT_BINARY_DIR}/axial-config.cmake ${PROJECT_BINARY_DIR}/axial-config-version.cmake
        DESTINATION ${package_dir})
