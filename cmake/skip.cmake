# Lists the test `name` as skipped, for lack of the program or package `missing`.
function(skip_test name missing)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${missing} is not installed")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endfunction()
