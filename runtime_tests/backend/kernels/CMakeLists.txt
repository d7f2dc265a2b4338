# One table of cases for every kernel family, and a program for each backend that runs it.
set(cases element.cpp grid.cpp main.cpp table.cpp trial.cpp)
foreach(family append attention cell copy draw filter functions linear list_packed lookup map normalize product reduce rotate
               scan top_k windows
               draw_tokens grouped_product normalize_adjoint)
  list(APPEND cases cases/${family}.cpp)
endforeach()
join_tests(cases cases.cpp)
add_library(kernel_cases OBJECT ${cases})
target_link_libraries(kernel_cases PUBLIC axial::axial)
target_compile_options(kernel_cases PRIVATE -O0)
axial_warnings(kernel_cases)

function(add_kernel_tests target driver)
  add_executable(${target} ${driver})
  target_link_libraries(${target} PRIVATE kernel_cases ${ARGN})
  axial_warnings(${target})
endfunction()

add_kernel_tests(kernel_tests host_driver.cpp)
add_test_per_instruction_set(kernels kernel_tests)

if(TARGET emulated_cuda)
  # The .cu file is for nvcc in this folder, so the emulator gets a C++ file that includes it.
  file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/emulated_driver.cpp CONTENT
       "#include \"${CMAKE_CURRENT_SOURCE_DIR}/cuda_driver.cu\"  // NOLINT(bugprone-suspicious-include)\n")
  add_kernel_tests(emulated_kernel_tests ${CMAKE_CURRENT_BINARY_DIR}/emulated_driver.cpp emulated_cuda)
  target_compile_options(emulated_kernel_tests PRIVATE -O0)
  foreach(order forward reverse)
    add_test(NAME kernels.cuda.${order} COMMAND emulated_kernel_tests)
    set_tests_properties(kernels.cuda.${order} PROPERTIES ENVIRONMENT "AXIAL_THREAD_ORDER=${order};OMP_NUM_THREADS=1")
  endforeach()
endif()

if(TARGET axial::cuda)
  add_kernel_tests(device_kernel_tests cuda_driver.cu axial::cuda)
  # This is for the host code alone.
  target_compile_options(device_kernel_tests PRIVATE -Xcompiler=-O0)
  compile_only_for(device_kernel_tests 90a-real)
  add_test(NAME kernels.cuda.device COMMAND device_kernel_tests)
  set_tests_properties(kernels.cuda.device PROPERTIES SKIP_RETURN_CODE 77)
endif()
