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
if(TARGET axial_distributed)
  install(TARGETS axial_distributed EXPORT axial_distributed_targets)
  install(EXPORT axial_distributed_targets NAMESPACE axial:: FILE axial-distributed-targets.cmake DESTINATION ${package_dir})
endif()

configure_package_config_file(cmake/axial-config.cmake.in axial-config.cmake INSTALL_DESTINATION ${package_dir})
# A program written against one release works with every later one.
write_basic_package_version_file(axial-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/FindAxialZip.cmake cmake/FindAxialCudnn.cmake cmake/FindAxialNccl.cmake
              ${PROJECT_BINARY_DIR}/axial-config.cmake ${PROJECT_BINARY_DIR}/axial-config-version.cmake
        DESTINATION ${package_dir})

# axial.pc finds the prefix from its own place, so the package can be moved.
file(RELATIVE_PATH pc_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
foreach(folder INCLUDEDIR LIBDIR)
  cmake_path(APPEND pc_${folder} "\${prefix}" ${CMAKE_INSTALL_${folder}})
endforeach()
list(JOIN boost_flags " " pc_boost)
if(TARGET axial)
  set(pc_libs "-L\${libdir} -laxial")
endif()
# Not Requires.private, which would need --static for the only library that is there.
if(AXIAL_LIBRARY_TYPE STREQUAL STATIC_LIBRARY)
  set(pc_requires "libhwy libzip")
  string(APPEND pc_libs " ${OpenMP_CXX_FLAGS}")
endif()
configure_file(cmake/axial.pc.in axial.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/axial.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
