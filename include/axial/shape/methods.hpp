// Operations are functions. These members only say so, to one who writes `x.sum<Time>()`.
#pragma once
// As in usage.hpp.
#pragma GCC system_header

#include <axial/rules/checks.hpp>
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
template <class Operation>
struct Answer {
  using Numeric = mp_list<op::size, op::item, op::dim, op::ndim, op::numel>;
  using type = mp_if<mp_contains<Numeric, Operation>, int, Invalid>;
};

// A member would hide a maker from the constructors of a class that is derived from a tensor.
#define AXIAL_METHOD_maker(name) unused_##name
#define AXIAL_METHOD_core(name) name
#define AXIAL_METHOD_more(name) name
#define AXIAL_METHOD_foreign(name) name

// Each further macro or function on the way to the assertions would cost three lines on clang.
// clang-format off
#define AXIAL_USAGE(kind, name, usage) \
  template <class... Named, class... Arguments, class Result = Answer<op::name>::type> \
  Result AXIAL_METHOD_##kind(name)(AnyArgument = {}, const Arguments&...) const { \
    static_assert(!sizeof(Result*), \
                  "axial: a tensor has no method " #name ". Write " usage "."); \
    return {}; \
  } \
  template <class A, int, int..., class... Arguments, class Result = Answer<op::name>::type> \
  Result AXIAL_METHOD_##kind(name)(const Arguments&...) const { \
    static_assert(!sizeof(Result*), \
                  "axial: a tensor has no method " #name ". Write " usage "."); \
    return {}; \
  }
// clang-format on

/// It is no template, so that its members cost nothing for each type of tensor.
struct Methods {
#include <axial/rules/usage.inc>
};

#undef AXIAL_USAGE
#undef AXIAL_METHOD_maker
#undef AXIAL_METHOD_core
#undef AXIAL_METHOD_more
#undef AXIAL_METHOD_foreign

}  // namespace axial::detail
