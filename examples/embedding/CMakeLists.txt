add_custom_target(embedding_examples)

function(embedding_example target)
  target_link_libraries(${target} PRIVATE axial::axial)
  target_compile_options(${target} PRIVATE -O0)
  axial_warnings(${target})
  add_dependencies(embedding_examples ${target})
endfunction()

find_package(Threads REQUIRED)
add_executable(serve serve.cpp)
target_link_libraries(serve PRIVATE Threads::Threads)
embedding_example(serve)

find_package(Eigen3 3.3 REQUIRED CONFIG)
add_executable(wrap_memory wrap_memory.cpp)
target_link_libraries(wrap_memory PRIVATE Eigen3::Eigen)
embedding_example(wrap_memory)

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
Python3_add_library(pooling MODULE pooling.cpp)
embedding_example(pooling)
