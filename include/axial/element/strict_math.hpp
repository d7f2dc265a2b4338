// Elementwise functions are compiled in the user's program. With -ffast-math there, the compiler would drop their
// tests for NaN and infinities, and reorder their sums. Code between these two macros keeps IEEE arithmetic.
//
// clang exempts three things from that: `?:`, the processor's built-in functions, and from version 17 on each float
// that is passed or returned by value. So a choice that may give NaN or an infinity is made with `choose`, a function
// that tests for them takes references, and an infinity is never a constant argument.
#pragma once

#if !defined(__FAST_MATH__) && !__FINITE_MATH_ONLY__ && !defined(__ASSOCIATIVE_MATH__) && !defined(__RECIPROCAL_MATH__)
#define AXIAL_BEGIN_STRICT_MATH
#define AXIAL_END_STRICT_MATH
#elif defined(__clang__)
#define AXIAL_CLANG_FAST_MATH
#define AXIAL_BEGIN_STRICT_MATH _Pragma("float_control(precise, on, push)")
#define AXIAL_END_STRICT_MATH _Pragma("float_control(pop)")
#elif defined(__CUDACC__)
// nvcc warns that it does not know the pragma, which it rightly leaves to g++.
#define AXIAL_BEGIN_STRICT_MATH                                                              \
  _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 1675") _Pragma("GCC push_options") \
      _Pragma("GCC optimize(\"no-fast-math\")") _Pragma("nv_diagnostic pop")
#define AXIAL_END_STRICT_MATH _Pragma("GCC pop_options")
#else
#define AXIAL_BEGIN_STRICT_MATH _Pragma("GCC push_options") _Pragma("GCC optimize(\"no-fast-math\")")
#define AXIAL_END_STRICT_MATH _Pragma("GCC pop_options")
#endif
