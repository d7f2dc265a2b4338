# The examples and the tutorial's solutions of the release in the folder RELEASE, as a user's project.
cmake_minimum_required(VERSION 3.21)
project(released LANGUAGES CXX)
include(CTest)

find_package(axial 0.1 REQUIRED)
find_package(nlohmann_json REQUIRED CONFIG)
if(TARGET axial::cuda)
  set(CMAKE_CUDA_ARCHITECTURES 80-virtual)
  enable_language(CUDA)
endif()

# The examples' own CMake files call these two.
include(../../../cmake/join.cmake)
set(AXIAL_JOIN_TESTS ON)
function(axial_warnings target)
endfunction()
add_subdirectory(${RELEASE}/examples examples)

# A solution checks its own result.
file(GLOB solutions ${RELEASE}/tutorial/solutions/*.cpp)
foreach(solution IN LISTS solutions)
  get_filename_component(name ${solution} NAME_WE)
  add_executable(${name} ${solution})
  target_link_libraries(${name} PRIVATE axial::axial)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

function(expect_output pattern program)
  add_test(NAME ${program} COMMAND ${program} ${ARGN})
  set_tests_properties(${program} PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}")
endfunction()
expect_output("^.Time=5{5,3}, Batch=2, Hidden:256. -> .Batch=2, Hidden:256.\n$" first_program)
expect_output("^(([0-9]+) frames:[ 0-3]*, as alone\n)+$" tagger)
expect_output("They agree" vgg)
expect_output("total +72,580\n.*8 of 8 answers" serve)
expect_output("^6000 3210 6540\n$" wrap_memory)
expect_output("^digraph.*attention" draw minilm)
add_test(NAME demo COMMAND demo)
