// Errors outside errors.hpp.
#pragma once
// It keeps the expansions of the macro below out of the messages of g++.
#pragma GCC system_header

#include <axial/rules/errors.hpp>

// clang-format off
/// Defines the error `Name<Details...>` in the present namespace. It counts for `is_error_v`, and a compiler shows the
/// `Details...`, which are any types. The `sentence` is a literal that gives the cause, and then the advice.
#define AXIAL_DEFINE_ERROR(Name, sentence) \
  template <class... Details> \
  struct Name { \
    static_assert(::axial::detail::is_allowed<Details...>::value, \
                  "axial: " sentence); \
  }; \
  [[maybe_unused]] constexpr const char* axial_sentence_of(::axial::detail::ErrorTag<Name>*) { \
    return "axial: " sentence; \
  } \
  static_assert(true)
// clang-format on

namespace axial::detail {

/// The sentence of an error that the macro defined, and null for any other type.
template <class Rule, class = const char*>
inline constexpr const char* own_sentence_v = nullptr;
template <template <class...> class Error, class... Details>
inline constexpr const char*
    own_sentence_v<Error<Details...>, decltype(axial_sentence_of(static_cast<ErrorTag<Error>*>(nullptr)))> =
        axial_sentence_of(static_cast<ErrorTag<Error>*>(nullptr));

}  // namespace axial::detail
