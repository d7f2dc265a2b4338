# These pass by compiling. The first also shows that the shape layer needs nothing else.
add_library(static_shape_tests OBJECT algebra_test.cpp axis_test.cpp model_test.cpp parts_test.cpp rules_test.cpp
                                     shard_rules_test.cpp)
target_link_libraries(static_shape_tests PRIVATE axial::shape)
axial_warnings(static_shape_tests)
add_library(static_tensor_tests OBJECT core_test.cpp custom_test.cpp tensor_test.cpp)
target_link_libraries(static_tensor_tests PRIVATE axial::axial)
axial_warnings(static_tensor_tests)

if(AXIAL_TEST_CONFORMANCE)
  add_custom_command(OUTPUT rows.cpp
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/conformance/write_rows.py rows.cpp
    DEPENDS conformance/write_rows.py conformance/data_ops.tsv)
  add_library(conformance OBJECT rows.cpp conformance/rows_test.cpp)
  target_include_directories(conformance PRIVATE conformance)
  target_link_libraries(conformance PRIVATE axial::axial)
  axial_warnings(conformance)
endif()

add_test(NAME layers COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_layers.py)
list(JOIN boost_flags " " flags)
add_test(NAME headers COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_headers.py "${CMAKE_CXX_COMPILER} ${flags}")
add_test(NAME errors.unlisted_function COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check_unlisted_function.py
                                               ${CMAKE_CXX_COMPILER} ${boost_flags})

set(check Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check_errors.py)
add_test(NAME errors.coverage COMMAND ${check} coverage)

file(GLOB programs CONFIGURE_DEPENDS must_not_compile/*.cpp unanswered/*.cpp)
file(GLOB cuda_programs CONFIGURE_DEPENDS must_not_compile/*.cu)

# The corrected programs share one translation unit, which spares most of their time.
set(twins ${programs})
join_programs(twins twins.cpp "#include <axial/custom.hpp>\n#include <axial/distributed.hpp>\n#include <axial/gguf.hpp>\n#include <axial/grad.hpp>\n#include <axial/reflect.hpp>\n#include <iostream>\n#include \"axes.hpp\"\n#include \"mirror.hpp\"\n")

# Never built: it tells clang-tidy how to read them.
add_library(twins OBJECT EXCLUDE_FROM_ALL ${twins} all_operations.cpp warnings.cpp)
target_compile_definitions(twins PRIVATE FIXED)
target_include_directories(twins PRIVATE .)
target_link_libraries(twins PRIVATE axial::axial)

find_program(clangd clangd)
if(clangd)
  add_test(NAME errors.clangd COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check_editor.py ${clangd} ${boost_flags})
else()
  skip_test(errors.clangd "clangd")
endif()

find_path(AXIAL_CCCL_INCLUDE_DIR cuda/std/mdspan HINTS ${CUDAToolkit_INCLUDE_DIRS} PATHS /usr/local/cuda/include PATH_SUFFIXES cccl)

# add_error_tests(NAME PROGRAM COMMAND...) is for a program that needs flags of its own.
function(add_error_tests name program)
  add_test(NAME ${name}.fixed COMMAND ${check} --fixed ${CMAKE_CURRENT_SOURCE_DIR}/${program} ${ARGN} ${boost_flags})
  add_test(NAME ${name} COMMAND ${check} ${CMAKE_CURRENT_SOURCE_DIR}/${program} ${ARGN} ${boost_flags})
endfunction()

if(NOT AXIAL_CCCL_INCLUDE_DIR IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
  add_error_tests(errors.no_mdspan mdspan/absent.cpp ${CMAKE_CXX_COMPILER})
endif()

set(AXIAL_ERROR_COMPILERS g++ clang++ nvcc CACHE STRING "The compilers whose messages are checked")
foreach(name IN LISTS AXIAL_ERROR_COMPILERS)
  unset(compiler)
  find_program(compiler ${name} PATHS /usr/local/cuda/bin NO_CACHE)
  if(NOT compiler)
    skip_test(errors.${name} "${name}")
    continue()
  endif()
  add_test(NAME errors.${name}.fixed COMMAND ${check} --fixed ${twins} ${compiler} ${boost_flags})
  # This also compares the guide with the messages of g++.
  add_test(NAME errors.${name} COMMAND ${check} all ${compiler} ${boost_flags})
  set_tests_properties(errors.${name} PROPERTIES COST 100)
  add_test(NAME errors.${name}.warnings COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check_warnings.py
                                                ${compiler} ${boost_flags})
  add_error_tests(errors.${name}.concepts concepts/refused.cpp ${compiler} -std=c++20)
  if(AXIAL_CCCL_INCLUDE_DIR)
    add_error_tests(errors.${name}.mdspan mdspan/refused.cpp ${compiler} -I${AXIAL_CCCL_INCLUDE_DIR})
  else()
    skip_test(errors.${name}.mdspan "CCCL")
  endif()
  if(NOT name STREQUAL nvcc)
    continue()
  endif()
  foreach(program IN LISTS cuda_programs)
    get_filename_component(case ${program} NAME_WLE)
    add_test(NAME errors.nvcc.${case}.fixed COMMAND ${check} --fixed ${program} ${compiler} ${boost_flags})
    add_test(NAME errors.nvcc.${case} COMMAND ${check} ${program} ${compiler} ${boost_flags})
  endforeach()
endforeach()

if(TARGET axial::cuda)
  add_library(ptx OBJECT cuda/kernels.cu)
  set_target_properties(ptx PROPERTIES CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES 90a-virtual)
  target_link_libraries(ptx PRIVATE axial::cuda)
  add_test(NAME cuda.ptx COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/cuda/check_ptx.py $<TARGET_OBJECTS:ptx>)
  # CUDA 13 cannot compile for so old a GPU, so this sets the macro as CUDA 12 does by default.
  add_test(NAME cuda.old_gpu COMMAND ${CMAKE_CXX_COMPILER} -std=c++17 -fsyntax-only -D__CUDA_ARCH__=520 -xc++
                                     ${PROJECT_SOURCE_DIR}/include/axial/backend/cuda/architecture.hpp)
  set_tests_properties(cuda.old_gpu PROPERTIES PASS_REGULAR_EXPRESSION "axial: the Cuda space needs sm_70 or later")
endif()

# These tests run compilers, which are faster on huge pages.
get_directory_property(compiling_tests TESTS)
set_property(TEST ${compiling_tests} APPEND PROPERTY ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.hugetlb=1)
