# What the typed tests of all spaces compare with.
find_package(doctest REQUIRED)
add_library(test_reference STATIC operation_tables.cpp reference.cpp)
target_compile_options(test_reference PRIVATE -O0)
target_link_libraries(test_reference PUBLIC axial::axial doctest::doctest)
axial_warnings(test_reference)

# Three threads, so that the work does not divide evenly, also on a machine with fewer cores.
set(threads OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive)
set(threads ${threads} PARENT_SCOPE)

# add_test_per_instruction_set(NAME COMMAND...). One that the processor or the installed Highway lacks is skipped.
# Highway's fallback is either Emu128 or Scalar.
function(add_test_per_instruction_set name)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(targets AVX3_SPR AVX3_ZEN4 AVX3_DL AVX3 AVX2 SSE4 SSE2 Emu128 Scalar)
  else()
    set(targets NEON_BF16 NEON NEON_WITHOUT_AES Emu128 Scalar)
  endif()
  foreach(target IN LISTS targets)
    add_test(NAME ${name}.${target} COMMAND ${ARGN})
    set_tests_properties(${name}.${target} PROPERTIES ENVIRONMENT "${threads};AXIAL_CPU_TARGET=${target}" SKIP_RETURN_CODE 77)
  endforeach()
endfunction()
