// The diagnoses that go by element types; rules/diagnosis.hpp has those that go by axes.
#pragma once

#include <axial/rules/diagnosis.hpp>
#include <axial/tensor/traits.hpp>

namespace axial::detail {

template <class Left, class Right, class... Xs>
struct DiagnosisImpl<errors::MixedElementTypes<Left, Right>, Xs...> {
  using type = FirstError<
      Require<!is_index_v<Left> || !is_index_v<Right>, errors::IdsDiffer<IndexedAxis<Left>, IndexedAxis<Right>>>,
      Require<!is_index_v<Left> || !is_float_v<Right>, errors::IdsAsNumbers<IndexedAxis<Left>>>,
      Require<!is_float_v<Left> || !is_index_v<Right>, errors::IdsAsNumbers<IndexedAxis<Right>>>,
      errors::MixedElementTypes<Left, Right>>;
};

template <class T, class Kind, class... Xs>
struct DiagnosisImpl<errors::WrongElementType<T, Kind>, Xs...> {
  using type =
      FirstError<Require<!std::is_same_v<Kind, fn::Bools>, errors::NeedsBools<T>>,
                 Require<!is_index_v<T>, errors::IdsAsNumbers<IndexedAxis<T>>>, errors::WrongElementType<T, Kind>>;
};

template <class T, class... Xs>
struct DiagnosisImpl<errors::NotAnIndex<T>, Xs...> {
  using type = mp_if_c<is_float_v<T> || std::is_same_v<T, bool>, errors::NotIds<T>, errors::NotAnIndex<T>>;
};

template <class X, class... Xs>
struct DiagnosisImpl<errors::NotATensor<X>, Xs...> {
  using type = mp_if<std::is_arithmetic<X>, errors::NumberForTensor<X>, errors::NotATensor<X>>;
};

}  // namespace axial::detail
