# join_tests(LIST NAME) replaces the sources in the variable LIST by one file NAME that includes them all, if
# AXIAL_JOIN_TESTS is on. They then share their template instantiations. CMake's unity builds leave CUDA out.
function(join_tests list name)
  if(NOT AXIAL_JOIN_TESTS)
    return()
  endif()
  set(text)
  foreach(source IN LISTS ${list})
    get_filename_component(path ${source} ABSOLUTE)
    string(APPEND text "#include \"${path}\"  // NOLINT(bugprone-suspicious-include)\n")
  endforeach()
  file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/${name} CONTENT "${text}")
  set(${list} ${CMAKE_CURRENT_BINARY_DIR}/${name} PARENT_SCOPE)
endfunction()
