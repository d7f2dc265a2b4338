# A user's project. It takes Axial from SOURCE_FOLDER, from GIT_URL, or else from an installed package.
cmake_minimum_required(VERSION 3.21)
project(user LANGUAGES CXX)

if(SOURCE_FOLDER)
  add_subdirectory(${SOURCE_FOLDER} axial)
elseif(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(axial GIT_REPOSITORY ${GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(axial)
else()
  find_package(axial 0.1 REQUIRED)
endif()

add_executable(tensors tensors.cpp)
target_link_libraries(tensors PRIVATE axial::axial)
add_executable(shapes shapes.cpp)
target_link_libraries(shapes PRIVATE axial::shape)
