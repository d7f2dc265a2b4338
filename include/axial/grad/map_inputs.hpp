// From the type of a formula to what the tape needs of each of its inputs.
#pragma once

#include <axial/backend/callee.hpp>
#include <axial/grad/chain_rule.hpp>
#include <axial/grad/tape.hpp>

namespace axial::detail::tape {

/// The inputs of a formula, in their order.
template <class Formula>
struct InputsOf {
  using type = mp_list<Formula>;
};
template <class Function, class... Arguments>
struct InputsOf<kernels::Apply<Function, Arguments...>> {
  using type = mp_append<typename InputsOf<Arguments>::type...>;
};
template <class Callee, class... Arguments>
struct InputsOf<kernels::Call<Callee, Arguments...>> {
  using type = mp_append<typename InputsOf<Arguments>::type..., mp_list<Callee>>;
};

/// For a `kernels::Callee` with derivatives, `MapInput::derivative`.
template <class Input>
inline constexpr decltype(MapInput::derivative) derivative_finder = nullptr;

template <class Space, class Adjoint>
constexpr CompiledFormula compiled() {
  using Sum = Added<Adjoint>;
  using Formula = typename Sum::Formula;
  return {&Kernels<Space>::template map<Formula>, Sum::sources, Formula::input_count, Formula::cost,
          !Formula::can_fail && !Formula::has_call};
}

template <class Space, class Formula, int Place, class Input>
constexpr MapInput map_input() {
  if constexpr (!mp_similar<Input, kernels::Input<void>>::value) {
    return {false, {}, {}, derivative_finder<Input>};
  } else {
    using Adjoint = Derivative<Formula, Place>;
    using OfResult = Read<typename Formula::type, adjoint_source>;
    if constexpr (std::is_same_v<Adjoint, Flat>) {
      return {};
    } else if constexpr (std::is_same_v<Adjoint, OfResult>) {
      return {true};
    } else if constexpr (Adjoint::Formula::has_call) {
      using T = typename Input::type;
      return {true, tape::compiled<Space, Times<As<T, OfResult>, Read<T, result_source>>>(),
              tape::compiled<Space, Adjoint>()};
    } else {
      return {true, tape::compiled<Space, Adjoint>()};
    }
  }
}

template <class Space, class Formula, class Inputs = typename InputsOf<Formula>::type,
          class = std::make_integer_sequence<int, Formula::input_count>>
struct MapInputs;
template <class Space, class Formula, class... Inputs, int... Place>
struct MapInputs<Space, Formula, mp_list<Inputs...>, std::integer_sequence<int, Place...>> {
  static constexpr MapInput value[] = {tape::map_input<Space, Formula, Place, Inputs>()...};
};

}  // namespace axial::detail::tape
