// Operations are functions. These members only say so, to one who writes `x.sum<Time>()`.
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
int answer(const op::size*);
int answer(const op::item*);
int answer(const op::dim*);
int answer(const op::ndim*);
int answer(const op::numel*);
#define AXIAL_ANSWER(name) decltype(detail::answer(static_cast<detail::op::name*>(nullptr)))

// A member would hide a maker from the constructors of a class that is derived from a tensor.
#define AXIAL_METHOD_maker(name) unused_##name
#define AXIAL_METHOD_core(name) name
#define AXIAL_METHOD_more(name) name
#define AXIAL_METHOD_foreign(name) name

// Each further macro or function on the way to the assertions would cost three lines on clang.
// clang-format off
#define AXIAL_USAGE(kind, name, usage) \
  template <class... Named, class... Arguments, class Result = AXIAL_ANSWER(name)> \
  Result AXIAL_METHOD_##kind(name)(AnyArgument = {}, const Arguments&...) const { \
    static_assert(!sizeof(Result*), \
                  "axial: a tensor has no method " #name ". Write " usage "."); \
    return {}; \
  }
#define AXIAL_METHOD_WITH_AMOUNTS(name) \
  template <class A, int, int..., class... Arguments, class Result = Invalid> \
  Result name(const Arguments&...) const { \
    static_assert(!sizeof(Result*), \
                  "axial: a tensor has no method " #name ". Write " #name "<Axis, Amounts...>(x)."); \
    return {}; \
  }
// clang-format on

/// It is no template, so that its members cost nothing for each type of tensor.
struct Methods {
#include <axial/rules/usage.inc>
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
#undef AXIAL_METHOD_foreign

}  // namespace axial::detail
