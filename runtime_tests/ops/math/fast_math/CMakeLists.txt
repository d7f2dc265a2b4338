# A program of its own, as a linker keeps one copy of each inline function, whatever the flags of the others.
add_executable(fast_math_tests main.cpp)
target_compile_options(fast_math_tests PRIVATE -O2 -ffast-math)
target_link_options(fast_math_tests PRIVATE -ffast-math)
target_link_libraries(fast_math_tests PRIVATE axial::axial)
axial_warnings(fast_math_tests)
add_test(NAME fast_math COMMAND fast_math_tests)
