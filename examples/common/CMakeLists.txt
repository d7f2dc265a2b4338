# What the programs with real models share: text files, model folders and the tokenizer.
find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
find_path(PCRE2_INCLUDE_DIR pcre2.h REQUIRED)
find_library(PCRE2_LIBRARY pcre2-8 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp tokens/*.cpp)
add_library(examples_common STATIC ${sources})
target_include_directories(examples_common PUBLIC ..)
target_include_directories(examples_common SYSTEM PRIVATE ${UTF8PROC_INCLUDE_DIR} ${PCRE2_INCLUDE_DIR})
target_link_libraries(examples_common PUBLIC axial::axial nlohmann_json::nlohmann_json
                                      PRIVATE ${UTF8PROC_LIBRARY} ${PCRE2_LIBRARY})
axial_warnings(examples_common)
join_sources(examples_common all *.cpp tokens/*.cpp)

# A program that calls with_ranks links one of these.
add_library(examples_alone OBJECT ranks/alone.cpp)
set(launchers examples_alone)
if(TARGET axial::distributed)
  add_library(examples_mpi OBJECT ranks/mpi.cpp)
  target_link_libraries(examples_mpi PUBLIC axial::distributed)
  list(APPEND launchers examples_mpi)
endif()
foreach(launcher IN LISTS launchers)
  target_compile_options(${launcher} PRIVATE -O0)
  target_link_libraries(${launcher} PUBLIC examples_common)
  axial_warnings(${launcher})
endforeach()
