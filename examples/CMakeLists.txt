foreach(name first_program demo)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE axial::axial)
  axial_warnings(${name})
endforeach()

find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

add_library(minilm STATIC minilm/encoder.cpp minilm/similar.cpp minilm/text.cpp minilm/tokenizer.cpp)
target_include_directories(minilm PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(minilm SYSTEM PRIVATE ${UTF8PROC_INCLUDE_DIR})
target_link_libraries(minilm PUBLIC axial::axial PRIVATE ${UTF8PROC_LIBRARY})
axial_warnings(minilm)

add_executable(embed minilm/main.cpp)
target_link_libraries(embed PRIVATE minilm)
axial_warnings(embed)
