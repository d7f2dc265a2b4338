// The formulas from which the adjoints of the other kernel families are composed. The library has them compiled.
#pragma once

#include <axial/grad/chain_rule.hpp>
#include <axial/grad/engine.hpp>

namespace axial::detail::tape {

/// The term for each `Fixed`, in their order. The arguments are numbered from 1.
template <class T>
struct FixedTerms {
  using A = Read<T, 1>;
  using B = Read<T, 2>;
  using C = Read<T, 3>;
  using D = Read<T, 4>;
  using E = Read<T, 5>;

  template <class Function>
  using Back = decltype(tape::chain<Function, 0, A, B, B>());

  // clang-format off
  using type = mp_transform<Added, mp_list<
      A,
      Of<fn::Weighted, B, A>,
      Of<fn::Divide, A, B>,
      Of<fn::Subtract, A, B>,
      Of<fn::slope::Match, A, B>,
      Of<fn::Where, Of<fn::Equal, A, B>, C, D>,
      Of<fn::Weighted, Of<fn::Subtract, A, B>, C>,
      Of<fn::Subtract, A, Of<fn::Multiply, B, Of<fn::Exp, C>>>,
      Of<fn::Rsqrt, Of<fn::Maximum, Of<fn::Add, A, B>, C>>,
      Of<fn::Weighted, Of<fn::Subtract, Of<fn::Subtract, A, B>, Of<fn::Multiply, C, D>>, E>,
      Of<fn::Gelu, A>, Of<fn::GeluTanh, A>, Of<fn::Silu, A>,
      Back<fn::Relu>, Back<fn::Gelu>, Back<fn::GeluTanh>, Back<fn::Silu>, Back<fn::Sigmoid>, Back<fn::Tanh>>>;
  // clang-format on

  static_assert(mp_size<type>::value == static_cast<std::size_t>(Fixed::count));
};

}  // namespace axial::detail::tape
