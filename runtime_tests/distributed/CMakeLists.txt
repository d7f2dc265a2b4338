# More ranks than cores must take turns, and need no network.
set(mpi_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
                    OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1
                    OMPI_MCA_btl=self,vader OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive)
set(mpi_environment ${mpi_environment} PARENT_SCOPE)
if(NOT TARGET axial::distributed)
  add_test(NAME ranks COMMAND sh -c "echo 'skipped: there is no MPI' && exit 77")
  set_tests_properties(ranks PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
list(APPEND sources main.cpp endings.cpp)
join_tests(sources joined.cpp)
add_executable(rank_tests ${sources})
target_compile_definitions(rank_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS AXIAL_TESTS="${CMAKE_CURRENT_SOURCE_DIR}/..")
target_compile_options(rank_tests PRIVATE -O0)
target_link_libraries(rank_tests PRIVATE axial::distributed test_reference doctest::doctest)
axial_warnings(rank_tests)

set(mpirun ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG})
foreach(count 1 2 3 4)
  add_test(NAME ranks.${count} COMMAND ${mpirun} ${count} $<TARGET_FILE:rank_tests> --test-suite-exclude=large)
endforeach()
add_test(NAME ranks.large COMMAND ${mpirun} 2 $<TARGET_FILE:rank_tests> --test-suite=large)
add_test(NAME ranks.endings COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/endings_test.py ${MPIEXEC_EXECUTABLE}
                                    $<TARGET_FILE:rank_tests>)
get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES ENVIRONMENT "${mpi_environment}" TIMEOUT 600)
