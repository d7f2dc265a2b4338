// Operations are functions. These members only say so, to one who writes `x.sum<Time>()` or `x.reshape(2, 3)`.
#pragma once
// As in usage.hpp.
#pragma GCC system_header

#include <axial/rules/errors.hpp>
#include <axial/rules/usage.hpp>
#include <initializer_list>

namespace axial::detail {

struct AnyArgument {
  AnyArgument() = default;
  template <class X>
  AnyArgument(const X& /*x*/) {}
  AnyArgument(std::initializer_list<AnyArgument> /*xs*/) {}
};

/// What a call that was refused gives, so that its use adds no error.
Invalid answer(const void*);
int answer(const op::size_tag*);
int answer(const op::item_tag*);
#define AXIAL_ANSWER(name) decltype(detail::answer(static_cast<detail::op::name##_tag*>(nullptr)))

// A member would hide a maker from the constructors of a class that is derived from a tensor.
#define AXIAL_METHOD_maker(name) unused_##name
#define AXIAL_METHOD_core(name) name
#define AXIAL_METHOD_more(name) name
#define AXIAL_METHOD_serving(name) name

// Each further macro or function on the way to the assertions would cost three lines on clang.
// clang-format off
#define AXIAL_USAGE(kind, name, usage) \
  template <class... Named, class... Arguments, class Result = AXIAL_ANSWER(name)> \
  AXIAL_RAISES Result (AXIAL_METHOD_##kind(name))(AnyArgument = {}, const Arguments&...) const { \
    static_assert(!sizeof(Result*), \
                  "axial: a tensor has no method " #name ". Write " usage "."); \
    return {}; \
  }
#define AXIAL_METHOD_WITH_AMOUNTS(name) \
  template <class A, int, int..., class... Arguments, class Result = Invalid> \
  AXIAL_RAISES Result name(const Arguments&...) const { \
    static_assert(!sizeof(Result*), \
                  "axial: a tensor has no method " #name ". Write " #name "<Axis, Amounts...>(x)."); \
    return {}; \
  }
// Only argument-dependent lookup finds the friend, so it takes no name from the user, whose own function always wins.
#define AXIAL_FOREIGN(Expected, name, usage) \
  template <class... Named, class... Arguments, class Result = Expected> \
  AXIAL_RAISES Result name(AnyArgument = {}, const Arguments&...) const { \
    static_assert(!sizeof(Result*), \
                  "axial: a tensor has no method " #name ". Write " usage "."); \
    return {}; \
  } \
  template <class Result = Expected> \
  friend AXIAL_RAISES Result name(AnyArgument, AnyArgument = {}, AnyArgument = {}, AnyArgument = {}, AnyArgument = {}) { \
    static_assert(!sizeof(Result*), \
                  "axial: there is no function " #name ". Write " usage "."); \
    return {}; \
  }
// clang-format on

/// It is no template, so that its members cost nothing for each type of tensor.
struct Methods {
#include <axial/rules/usage.inc>
#include <axial/shape/foreign_names.inc>
  AXIAL_METHOD_WITH_AMOUNTS(crop)
  AXIAL_METHOD_WITH_AMOUNTS(expand_dims)
  AXIAL_METHOD_WITH_AMOUNTS(pad)
  AXIAL_METHOD_WITH_AMOUNTS(resize_by)
  AXIAL_METHOD_WITH_AMOUNTS(slice)
  AXIAL_METHOD_WITH_AMOUNTS(tile)
};

#undef AXIAL_USAGE
#undef AXIAL_METHOD_WITH_AMOUNTS
#undef AXIAL_METHOD_maker
#undef AXIAL_METHOD_core
#undef AXIAL_METHOD_more
#undef AXIAL_METHOD_serving
#undef AXIAL_FOREIGN

}  // namespace axial::detail
