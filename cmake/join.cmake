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

# join_programs(LIST NAME START) always does so, after the text START, and with a namespace for each source.
function(join_programs list name text)
  foreach(program IN LISTS ${list})
    list(FIND ${list} ${program} number)
    string(APPEND text "namespace program_${number} {\n#include \"${program}\"  // NOLINT\n}\n")
  endforeach()
  file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/${name} CONTENT "${text}")
  set(${list} ${CMAKE_CURRENT_BINARY_DIR}/${name} PARENT_SCOPE)
endfunction()

# always_join_sources(TARGET NAME PATTERN...) compiles those sources of a target that match as one file.
function(always_join_sources target name)
  file(GLOB matches ${ARGN})
  set_source_files_properties(${matches} PROPERTIES UNITY_GROUP ${name})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
                                             UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE")
endfunction()

# join_sources(TARGET NAME PATTERN...) does so if AXIAL_JOIN_TESTS is on.
function(join_sources target name)
  if(AXIAL_JOIN_TESTS)
    always_join_sources(${target} ${name} ${ARGN})
  endif()
endfunction()
