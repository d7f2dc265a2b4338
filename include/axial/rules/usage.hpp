// The errors for habits from NumPy and PyTorch. Unlike those in errors.hpp, each operation has its own sentences.
#pragma once
// It keeps the expansions of the macro below out of the messages of g++.
#pragma GCC system_header

#include <axial/rules/sentence.hpp>

namespace axial {
namespace errors {

/// `Operation` is a tag in `detail::op`, and `Of` the shape of the first argument, or else its type.
template <class Operation, class Of>
struct BadCall;
template <class Operation, class... Arguments>
struct NotAMethod;

}  // namespace errors

// clang-format off
#define AXIAL_USAGE(kind, name, usage) \
  namespace detail::op { struct name; } \
  template <class Of> \
  struct errors::BadCall<detail::op::name, Of> { \
    static_assert(!sizeof(Of*), \
                  AXIAL_SENTENCE("axial: these arguments do not fit " #name ". Write " usage "; axes are types, never numbers.", \
                                 "these arguments do not fit " #name " of %", Of)); \
  }; \
  template <class... Arguments> \
  struct errors::NotAMethod<detail::op::name, Arguments...> { \
    static_assert(!sizeof(void (*)(Arguments*...)), \
                  "axial: a tensor has no method " #name ". Write " usage "."); \
  };
// clang-format on

#include <axial/rules/usage.inc>
#undef AXIAL_USAGE

}  // namespace axial
