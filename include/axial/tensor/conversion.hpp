// Which operands convert to a tensor or a view, and what is said of the others.
#pragma once

#include <axial/tensor/diagnosis.hpp>

namespace axial::detail {

/// Whether `From` is an operand that was probably meant to convert to `To`, but does not.
template <class From, class To>
inline constexpr bool is_mismatch_v = is_operand_v<From> && !is_error_v<From> && !is_error_v<shape_t<To>> &&
                                      !(std::is_same_v<shape_t<From>, shape_t<To>> && !is_error_v<Alike<From, To>>);

/// Whether `To` has given an error for its axes. It then takes any operand, which would only add another.
template <class From, class To>
inline constexpr bool is_excused_v = is_operand_v<From> && !is_error_v<From> && is_error_v<shape_t<To>>;

/// In a `Sketch`, a mismatch with a tensor is a red node. A writable view also refuses const elements.
template <class From, class To>
inline constexpr bool is_refused_v = is_view_v<To>
                                         ? is_mismatch_v<From, To> ||
                                               (is_operand_v<From> && !is_error_v<From> && !is_excused_v<From, To> &&
                                                is_writable_v<To> && !is_writable_v<const From&>)
                                         : is_mismatch_v<From, To> && !is_sketched_v<To>;

template <class From, class To, class... Xs>
struct DiagnosisImpl<errors::NoConversion<From, To>, Xs...> {
  using Given = shape_t<From>;
  using Needed = shape_t<To>;
  using Unalike = Diagnosis<Alike<To, From>>;
  static constexpr bool has_same_axes =
      rank_v<From> == rank_v<To> && mp_empty<Without<AxesOf<From>, AxesOf<To>>>::value;
  using type = FirstError<Require<is_tensor_v<From> || is_view_v<From>, Diagnosis<errors::NotATensor<From>>>,
                          Require<has_same_axes, IfNotMerged<Needed, Given, errors::NoConversion<Given, Needed>>>,
                          Require<std::is_same_v<Given, Needed>, errors::OrderDiffers<Given, Needed>>,
                          Require<!mp_similar<Unalike, errors::IdsDiffer<void, void>>::value, Unalike>,
                          Require<!is_error_v<Unalike>, errors::ElementsDiffer<From, To>>, errors::ReadOnly<Given>>;
};

template <class Rule, template <class...> class Error>
inline constexpr bool is_case_of_v = false;
template <class... Arguments, template <class...> class Error>
inline constexpr bool is_case_of_v<Error<Arguments...>, Error> = true;

template <class From, class To, template <class...> class Error>
struct Refused
    : std::enable_if<
          is_case_of_v<mp_eval_if_c<!is_refused_v<From, To>, Ok, Diagnosis, errors::NoConversion<From, To>>, Error>,
          int> {};

/// Enables the constructor that says the sentence of `Error`.
template <class From, class To, template <class...> class Error>
using if_refused = typename Refused<From, To, Error>::type;

}  // namespace axial::detail
