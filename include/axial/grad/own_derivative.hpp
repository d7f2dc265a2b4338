// The derivatives of a user's elementwise function.
#pragma once

#include <axial/grad/map_inputs.hpp>
#include <axial/grad/space.hpp>
#include <axial/ops/math/map_elements.hpp>

namespace axial {
namespace detail {
namespace tape {

/// A function pointer as a class.
template <class Pointer>
struct Pointed {
  Pointer function;

  template <class... Arguments>
  auto operator()(Arguments... arguments) const -> decltype(function(arguments...)) {
    return function(arguments...);
  }
};

template <class F>
using AsClass = mp_if<std::is_pointer<F>, Pointed<F>, F>;

template <class F>
AsClass<F> as_class(F f) {
  if constexpr (std::is_pointer_v<F>) {
    if (!f) fail<Error>("with_derivatives", {"a function is a null pointer"});
    return {f};
  } else {
    return f;
  }
}

/// Unlike a `std::tuple`, it can be copied to a GPU.
template <class... Fs>
struct FunctionList {
  static const void* at(int /*place*/) { return nullptr; }
};
template <class First, class... Rest>
struct FunctionList<First, Rest...> {
  First first;
  FunctionList<Rest...> rest;

  const void* at(int place) const { return place == 0 ? std::addressof(first) : rest.at(place - 1); }
};

inline FunctionList<> list_functions() { return {}; }
template <class First, class... Rest>
FunctionList<AsClass<First>, AsClass<Rest>...> list_functions(First first, Rest... rest) {
  return {tape::as_class(std::move(first)), tape::list_functions(std::move(rest)...)};
}

/// It derives from the function, so that it can be called wherever that can.
template <class F, class... Derivatives>
struct WithDerivatives : F {
  FunctionList<Derivatives...> derivatives;
};

template <class F, class... Derivatives>
const void* derivative_of(const void* function, int place) {
  return static_cast<const WithDerivatives<F, Derivatives...>*>(function)->derivatives.at(place);
}

template <class F, class... Derivatives, class... Signature>
inline constexpr decltype(MapInput::derivative)
    derivative_finder<kernels::Callee<WithDerivatives<F, Derivatives...>, Signature...>> =
        &derivative_of<F, Derivatives...>;

/// A function without derivatives has passed `SpaceAsks`, so no gradient can reach it.
template <class Callee, int Place, int Object, class G, class... Values>
struct ChainOfCall {
  using type = Flat;
};
template <class F, class... Derivatives, class Result, class... Parameters, int Place, int Object, class G,
          class... Values>
struct ChainOfCall<kernels::Callee<WithDerivatives<F, Derivatives...>, Result, Parameters...>, Place, Object, G,
                   Values...> {
  static auto chain() {
    using Slope = mp_at_c<mp_list<Derivatives..., mp_if<mp_true, std::nullptr_t, Values>...>, Place>;
    if constexpr (std::is_null_pointer_v<Slope>) {
      return Flat{};
    } else {
      using T = TypeOf<mp_at_c<mp_list<Values...>, Place>>;
      using Callee = kernels::Callee<Slope, CallResult<Slope, Parameters...>, Parameters...>;
      using Function = Term<Callee, first_input_source + Object + (Place + 1) * derivative_step>;
      return Times<As<T, G>, As<T, Joined<kernels::Call<Callee, typename Values::Formula...>, Values..., Function>>>{};
    }
  }

  using type = decltype(chain());
};

/// The derivatives of a function, where a missing one is `void`.
template <class F>
struct DerivativesOf {
  template <class Place>
  using At = void;
};
template <class F, class... Derivatives>
struct DerivativesOf<WithDerivatives<F, Derivatives...>> {
  template <class Place>
  using At = mp_eval_if_c<(Place::value >= sizeof...(Derivatives)), void, mp_at, mp_list<Derivatives...>, Place>;
};

}  // namespace tape

template <class F, class Space, class... Parameters, class... Xs>
struct SpaceAsks<CallCheck<F, Grad<Space>, Parameters...>, Xs...> {
  template <class X, class Place, class Slope = typename tape::DerivativesOf<F>::template At<Place>>
  static auto check() {
    if constexpr (!is_operand_v<X> || !is_float_v<element_t<X>> || std::is_null_pointer_v<Slope>)
      return mp_identity<Ok>{};
    else if constexpr (std::is_void_v<Slope>)
      return mp_identity<errors::NoDerivative<mp_list<Parameters...>>>{};
    else
      return mp_identity<FirstError<Require<can_call_v<Space, Slope>, errors::NotForDevice<Space>>,
                                    typename CallCheck<Slope, Space, Parameters...>::type>>{};
  }
  template <class X, class Place>
  using Check = typename decltype(check<X, Place>())::type;

  using type = mp_if_c<is_float_v<typename CallCheck<F, Grad<Space>, Parameters...>::Result>,
                       mp_apply<FirstError, mp_transform<Check, mp_list<Xs...>, mp_iota_c<sizeof...(Xs)>>>, Ok>;
};

}  // namespace detail

/// `f` for `map_elements`, with its derivative by each of its arguments, in order. Each takes the arguments of `f`.
/// One that is `nullptr` passes no gradient on. They may be left out at the end, for arguments that are no tensors of
/// floats. They are called when `f` is, so they may capture as it does.
template <class F, class... Derivatives>
auto with_derivatives(F f, Derivatives... derivatives) {
  using detail::tape::AsClass;
  return detail::tape::WithDerivatives<AsClass<F>, AsClass<Derivatives>...>{
      detail::tape::as_class(std::move(f)), detail::tape::list_functions(std::move(derivatives)...)};
}

}  // namespace axial
