find_package(doctest REQUIRED)

# All forms of all puzzles are one file, so that they share their template instantiations.
set(text "#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n#include \"marking/marking_test.hpp\"\n")
file(GLOB puzzles CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} puzzles/*.cpp)
foreach(puzzle IN LISTS puzzles)
  string(REGEX REPLACE "^puzzles/[0-9]+_(.*)\\.cpp$" "\\1" name ${puzzle})
  string(APPEND text "namespace unsolved {\n#include \"${puzzle}\"  // NOLINT\n}\n"
                     "namespace solution {\n#include \"solutions/${puzzle}\"  // NOLINT\n}\n"
                     "namespace mistake {\n#include \"mistakes/${puzzle}\"  // NOLINT\n}\n"
                     "TEST_CASE(\"only the solution of ${name} passes\") {\n"
                     "  marking::test_puzzle(marking::${name}<decltype(&solution::${name})>,\n"
                     "                       unsolved::${name}, solution::${name}, mistake::${name});\n}\n")
endforeach()
file(GENERATE OUTPUT puzzles.cpp CONTENT "${text}")
add_executable(puzzle_tests ${CMAKE_CURRENT_BINARY_DIR}/puzzles.cpp)
target_include_directories(puzzle_tests PRIVATE .)
target_compile_definitions(puzzle_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_compile_options(puzzle_tests PRIVATE -O0)
target_link_libraries(puzzle_tests PRIVATE axial::axial doctest::doctest)
axial_warnings(puzzle_tests)
add_test(NAME course.puzzles COMMAND puzzle_tests)

function(add_course_test name tests)
  add_test(NAME course.${name} COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/runtime_tests/docs/course_test.py
                                       ${tests} $<TARGET_FILE:axial> ${boost_flags})
endfunction()
add_course_test(header Header)
add_course_test(learn Learn)
add_course_test(draw Draw)
find_program(clangd clangd)
if(clangd)
  add_course_test(clangd Editor)
else()
  skip_test(course.clangd "clangd")
endif()
