find_package(doctest REQUIRED)

# The typed suite is in archives, so that a build with a sanitized library can link them and need not compile them again.
set(AXIAL_TYPED_BUILD "" CACHE PATH "Another build with the same compiler, whose typed suite this one links")
mark_as_advanced(AXIAL_TYPED_BUILD)
function(import_typed target)
  file(RELATIVE_PATH folder ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_BINARY_DIR})
  add_library(${target} STATIC IMPORTED GLOBAL)
  set_target_properties(${target} PROPERTIES IMPORTED_LOCATION ${AXIAL_TYPED_BUILD}/${folder}/lib${target}.a)
endfunction()

# What the typed tests of all spaces compare with.
if(AXIAL_TYPED_BUILD)
  import_typed(test_reference)
  target_link_libraries(test_reference INTERFACE axial::axial doctest::doctest)
else()
  add_library(test_reference STATIC operation_tables.cpp reference.cpp)
  target_compile_options(test_reference PRIVATE -O0)
  target_link_libraries(test_reference PUBLIC axial::axial doctest::doctest)
  axial_warnings(test_reference)
endif()

# Three threads, so that the work does not divide evenly, also on a machine with fewer cores.
set(threads OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive)
set(threads ${threads} PARENT_SCOPE)

# More ranks than cores must take turns, and need no network.
set(mpi_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
                    OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1
                    OMPI_MCA_btl=self,vader OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive)
set(mpi_environment ${mpi_environment} PARENT_SCOPE)

# A sanitizer finds nothing in code that cannot run. Highway gives the x86 sets above AVX2 the bits below its own.
if(CMAKE_CXX_FLAGS MATCHES -fsanitize AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND EXISTS /proc/cpuinfo)
  file(READ /proc/cpuinfo processor)
  if(NOT processor MATCHES avx512f)
    target_compile_definitions(axial PRIVATE "HWY_BROKEN_TARGETS=(HWY_AVX2-1)")
  endif()
endif()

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
