// What users of NumPy, PyTorch and the standard containers try on a tensor, a view or an expression.
#pragma once

#include <axial/shape/invalid.hpp>
#include <axial/tensor/diagnosis.hpp>

namespace axial::detail {

/// The one element of `x`, as a `Number`. transfer.hpp defines it.
template <class Number, class X>
Number only_element(const X& x);

template <class X, class I>
struct Subscript {
  using Error = Diagnosis<FirstError<shape_t<X>, I, errors::NoSubscript<shape_t<X>, I>>>;
  /// What the user takes it for.
  using Result = mp_if_c<rank_v<X> == 1 && !is_operand_v<I>, element_t<X>, Invalid>;
  static inline Result nothing{};
};

AXIAL_BEGIN_SENTENCES

template <class Self>
class Habits : public LayoutMembers<Self, Methods> {
 public:
  /// A tensor without axes is a condition, and `static_cast` reads its number as `item` does.
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  AXIAL_RAISES explicit operator Number() const {
    using S = shape_t<Self>;
    using Error = mp_if<std::is_same<Number, bool>, errors::NotACondition<S>, errors::NotAScalar<S>>;
    using Rule = FirstError<Dense<Self>, Require<rank_v<Self> == 0, Error>>;
    if constexpr (is_error_v<Rule>)
      return sizeof(Diagnosis<Rule>) > 0;
    else
      return detail::only_element<Number>(static_cast<const Self&>(*this));
  }

  template <class I = int>
  AXIAL_RAISES typename Subscript<Self, I>::Result& operator[](const I& /*position*/) const {
    (void)sizeof(typename Subscript<Self, I>::Error);
    return Subscript<Self, I>::nothing;
  }

  // Generic code asks whether a type has these, and must hear that it has not.
  // clang-format off
  InvalidEntry* begin() const AXIAL_REFUSED(this, "axial: a tensor is no range. Loop over to_vector(x), unstack<Axis>(x) or indices<Axis>(x).");
  template <class... Named, class... Arguments>
  std::int64_t size(const Arguments&...) const AXIAL_REFUSED(this, "axial: a tensor has no method size. Write size<Axis>(x).");
  // clang-format on

  /// It spares a range-for a second error.
  InvalidEntry* end() const { return nullptr; }
};

AXIAL_END_SENTENCES

}  // namespace axial::detail
