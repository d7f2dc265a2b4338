// Operations are functions. These members only say so, to one who writes `x.sum<Time>()`.
#pragma once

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

// A maker is no member, which would hide it from the constructors of a class that is derived from a tensor.
#define AXIAL_USAGE(kind, name, usage) AXIAL_METHOD_##kind(name)
#define AXIAL_METHOD_maker(name)
#define AXIAL_METHOD_foreign AXIAL_METHOD_core
#define AXIAL_METHOD_more AXIAL_METHOD_core
// clang-format off
#define AXIAL_METHOD_core(name) \
  template <class... Named, class... Arguments, class Result = Answer<op::name>::type> \
  Result name(AnyArgument = {}, const Arguments&...) const { \
    return (void)sizeof(errors::NotAMethod<op::name, Named..., Arguments...>), Result{}; \
  } \
  template <class A, int, int..., class... Arguments, class Result = Answer<op::name>::type> \
  Result name(AnyArgument = {}, const Arguments&...) const { \
    return (void)sizeof(errors::NotAMethod<op::name, A>), Result{}; \
  }
// clang-format on

/// It is no template, so that its members cost nothing for each type of tensor.
struct Methods {
#include <axial/rules/usage.inc>
};

#undef AXIAL_USAGE
#undef AXIAL_METHOD_maker
#undef AXIAL_METHOD_foreign
#undef AXIAL_METHOD_more
#undef AXIAL_METHOD_core

}  // namespace axial::detail
