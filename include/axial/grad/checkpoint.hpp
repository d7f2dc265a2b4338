// Trading time for memory.
#pragma once

#include <algorithm>
#include <axial/grad/kept.hpp>
#include <axial/grad/traced_pass.hpp>
#include <optional>
#include <tuple>

namespace axial {
namespace detail::tape {

template <class Result>
inline constexpr bool is_tuple_v = mp_similar<Result, std::tuple<>>::value;

template <class Result>
struct GivesTensors {
  using type = FirstError<mp_if_c<is_error_v<Result>, Result, Ok>,
                          Require<is_operand_v<Result>, errors::ResultNotTensors<Result>>>;
};
template <class... Results>
struct GivesTensors<std::tuple<Results...>> {
  using type =
      FirstError<Ok, typename GivesTensors<mp_if_c<is_tuple_v<Plain<Results>>, void, Plain<Results>>>::type...>;
};

/// The result of a function as a tuple of tensors.
template <class Result>
auto as_tensors(Result result) {
  if constexpr (is_tuple_v<Result>)
    return std::apply(
        [](auto&&... parts) { return std::tuple(tape::as_tensor(std::forward<decltype(parts)>(parts))...); },
        std::move(result));
  else
    return std::tuple(tape::as_tensor(std::move(result)));
}

template <class X>
inline constexpr bool takes_gradient_v = is_in_grad_v<X>&& is_float_v<element_t<X>> && !is_traced_v<X>;

/// An operand is passed as const, as it is again later.
template <class X>
using Passed = mp_if_c<is_operand_v<Plain<X>> || is_model<Plain<X>>(), const Plain<X>&, X&>;

/// The function, its arguments, and the adjoints that have reached its results.
template <class Results, class F, class... Xs>
struct Rerun {
  F f;
  KeptAll<Xs...> arguments;
  mp_transform<std::optional, mp_transform<shape_t, Results>> shapes = {};
  std::array<Array, mp_size<Results>::value> adjoints = {};

  void operator()() {
    const auto is_there = [](const Array& adjoint) { return adjoint.operand.data; };
    // Another rank may have an adjoint, and wait in a collective of `f`.
    if (!is_shared() && std::none_of(adjoints.begin(), adjoints.end(), is_there)) return;
    recompute([&] {
      const Results results = tape::as_tensors(
          std::apply([&](auto&... xs) { return f(static_cast<Passed<decltype(xs.value)>>(xs.value)...); }, arguments));
      mp_for_each<mp_iota<mp_size<Results>>>([&](auto place) {
        const auto& result = std::get<place>(results);
        if constexpr (takes_gradient_v<Plain<decltype(result)>>) {
          detail::derive<shape_t<decltype(result)>>("checkpoint", *std::get<place>(shapes), result.shape());
          const Sink sink = sink_of("checkpoint", tape::erased("checkpoint", result));
          if (sink && adjoints[place].operand.data) sink(std::exchange(adjoints[place], {}));
        }
      });
    });
  }
};

template <class Results, class F, class... Xs>
Results checkpointed(F& f, Xs&... xs) {
  if (!is_recording()) return tape::as_tensors(f(static_cast<Passed<Xs>>(xs)...));
  using Again = Rerun<Results, decltype(tape::kept(f)), Xs...>;
  const std::shared_ptr<Again> again(new Again{tape::kept(f), KeptAll<Xs...>(tape::kept(xs)...)});
  Results results = [&] {
    const Pause pause;
    return tape::as_tensors(f(static_cast<Passed<Xs>>(xs)...));
  }();
  record_action([again] { (*again)(); });
  mp_for_each<mp_iota<mp_size<Results>>>([&](auto place) {
    const auto& result = std::get<place>(results);
    if constexpr (takes_gradient_v<Plain<decltype(result)>>) {
      std::get<place>(again->shapes) = result.shape();
      record_result("checkpoint", tape::erased("checkpoint", result),
                    [&slot = again->adjoints[place]](const Array& adjoint) { slot = adjoint; });
    }
  });
  return results;
}

template <class X>
using TakesGradient = mp_bool<takes_gradient_v<X>>;

template <class X>
using IsTracedInGrad = mp_bool<is_in_grad_v<X> && is_traced_v<X>>;

}  // namespace detail::tape

/// `f(xs...)`, as a tensor or a `std::tuple` of tensors. Under `value_and_grad` only `xs` are kept, and the backward
/// pass calls a copy of `f` on them again, which must then do the same. `f` may be a model, and so may any of `xs`.
template <class F, class... Xs>
auto checkpoint(F&& f, Xs&&... xs) {
  using Call = detail::mp_identity<decltype(f(static_cast<detail::tape::Passed<Xs>>(xs)...))>;
  using Result = detail::tape::Returned<Call>;
  using Rule =
      detail::FirstError<typename detail::tape::GivesTensors<Result>::type, detail::tape::Outlives<std::decay_t<F>>>;
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, Xs...>), __func__, xs...);
  } else {
    using Results = decltype(detail::tape::as_tensors(std::declval<Result>()));
    auto results = [&] {
      if constexpr (detail::mp_any_of<Results, detail::tape::TakesGradient>::value) {
        return detail::tape::checkpointed<Results>(f, xs...);
      } else {
        [[maybe_unused]] const detail::mp_if<detail::mp_any_of<Results, detail::tape::IsTracedInGrad>,
                                             detail::trace::TracedCheckpoint, detail::Absent>
            scope{};
        return detail::tape::as_tensors(f(static_cast<detail::tape::Passed<Xs>>(xs)...));
      }
    }();
    if constexpr (detail::tape::is_tuple_v<Result>)
      return results;
    else
      return std::get<0>(std::move(results));
  }
}

}  // namespace axial
