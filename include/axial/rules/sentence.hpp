// How a sentence gets into the message of each compiler.
#pragma once

/// The message of a `static_assert`. `plain` is a cause and then advice, as in "axial: the cause. The advice.". A
/// compiler that can compute messages gets `named` for the cause, with one of the following types for each `%`.
/// g++ 14 can in every dialect.
#if !defined(__NVCC__) && (__cpp_static_assert >= 202306L || (!defined(__clang__) && __GNUC__ >= 14))
#include <axial/rules/computed_sentence.hpp>
#define AXIAL_SENTENCE(plain, named, ...) ::axial::detail::Sentence::of<__VA_ARGS__>(plain, named)
#else
#define AXIAL_SENTENCE(plain, named, ...) plain
#endif

/// Ends the declaration of a function that must not be called, and that type traits must not see. g++ before 15 shows
/// the sentence only as source text, so it stays on the line of the function's name. The `argument` is any of the
/// function's.
#if defined(__NVCC__)
// nvcc shows no source text for a deleted function, so there the traits do see it.
#define AXIAL_REFUSED(argument, sentence)           \
  {                                                 \
    static_assert(sizeof(argument) == 0, sentence); \
    __builtin_unreachable();                        \
  }                                                 \
  static_assert(true)
#elif defined(__clang__)
#define AXIAL_REFUSED(argument, sentence) __attribute__((diagnose_if(sizeof(argument), sentence, "error")))
#elif __GNUC__ >= 15
#define AXIAL_REFUSED(argument, sentence) = delete (sentence)
#else
#define AXIAL_REFUSED(argument, sentence) = delete
#endif

/// Marks a function whose body raises an error, and which cannot return `auto`. In a header, clangd reads only the
/// bodies of `auto` and `constexpr` functions. The mark does not promise that a call is a constant expression.
#if defined(__clang__) && !defined(__NVCC__)
#define AXIAL_RAISES constexpr
#else
#define AXIAL_RAISES
#endif

/// These stand around uses of the macros here, so that a pedantic compiler lets them pass.
#if defined(__clang__) && !defined(__NVCC__)
#define AXIAL_BEGIN_SENTENCES                                                                                     \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wunknown-warning-option\"")                   \
      _Pragma("GCC diagnostic ignored \"-Wgcc-compat\"") _Pragma("GCC diagnostic ignored \"-Wc++20-extensions\"") \
          _Pragma("GCC diagnostic ignored \"-Wc++26-extensions\"")
#define AXIAL_END_SENTENCES _Pragma("GCC diagnostic pop")
#elif __GNUC__ >= 14 && !defined(__NVCC__)
#define AXIAL_BEGIN_SENTENCES _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wc++26-extensions\"")
#define AXIAL_END_SENTENCES _Pragma("GCC diagnostic pop")
#else
#define AXIAL_BEGIN_SENTENCES
#define AXIAL_END_SENTENCES
#endif
