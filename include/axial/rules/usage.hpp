// The error for a call that fits no form of its operation. Unlike in errors.hpp, each operation has its own sentence.
#pragma once
// It keeps the expansions of the macro below out of the messages of g++.
#pragma GCC system_header

#include <axial/rules/sentence.hpp>

namespace axial {
namespace errors {

/// `Operation` is a tag in `detail::op`, and `Of` the shape of the first argument, or else its type.
template <class Operation, class Of>
struct BadCall;

}  // namespace errors

// clang-format off
#define AXIAL_USAGE(kind, name, usage) \
  namespace detail::op { struct name##_tag; } \
  template <class Of> \
  struct errors::BadCall<detail::op::name##_tag, Of> { \
    static_assert(!sizeof(Of*), \
                  AXIAL_SENTENCE("axial: these arguments do not fit " #name ". Write " usage "; axes are types, never numbers.", \
                                 "these arguments do not fit " #name " of %", Of)); \
  };
// clang-format on

AXIAL_BEGIN_SENTENCES
#include <axial/rules/usage.inc>
AXIAL_END_SENTENCES
#undef AXIAL_USAGE

}  // namespace axial
