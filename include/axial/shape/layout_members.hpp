// The layout copies as members, for shapes, tensors and views alike.
#pragma once

#include <axial/rules/diagnosis.hpp>
#include <axial/rules/layout.hpp>

namespace axial {

struct UnbroadcastTag {};

/// Makes `copy_compatible_to` repeat the data along the axes that it adds.
inline constexpr UnbroadcastTag unbroadcast{};

namespace detail {

/// Whether `X` is in the `Sketch` space, or is the result of a mistake that has been reported.
template <class X>
inline constexpr bool is_sketched_v = std::is_same_v<X, Invalid>;

template <class Rule, class... Xs>
struct RaisedImpl {
  using type = mp_if_c<(is_sketched_v<Plain<Xs>> || ...), char, Diagnosis<Rule, Plain<Xs>...>>;
};

/// The type whose size an operation on `Xs...` takes: the error of `Rule`, which stops the build, but not in a
/// `Sketch`.
template <class Rule, class... Xs>
using Raised = typename RaisedImpl<Rule, Xs...>::type;

/// `x` with the shape `Rule`: a shape for a shape, a new tensor for a tensor or view. It is checked against `target`.
/// The caller takes the size of `Raised<Rule, X>`.
template <class Rule, class X, class... Target>
auto relayout(const char* operation, const X& x, const Target&... target);

/// Each member is the free function of its name, in layout_copies.hpp. They hide those of `Base`.
template <class Self, class Base = mp_list<Self>>
class LayoutMembers : public Base {
 public:
  template <class A, int Position>
  auto copy_move_axis() const {
    using Rule = rules::MoveAxis<Usable<Self>, A, Position>;
    (void)sizeof(Raised<Rule, Self>);
    return detail::relayout<Rule>(__func__, self());
  }
  template <class Target>
  auto copy_compatible_to(const Target& target) const {
    using Rule = rules::CompatibleTo<Usable<Self>, shape_t<Target>>;
    (void)sizeof(Raised<Rule, Self>);
    return detail::relayout<Rule>(__func__, self(), target);
  }
  template <class Target>
  auto copy_compatible_to(const Target& target, UnbroadcastTag) const {
    using Rule = rules::UnbroadcastTo<Usable<Self>, shape_t<Target>>;
    (void)sizeof(Raised<Rule, Self>);
    return detail::relayout<Rule>(__func__, self(), target);
  }
  template <int Position>
  auto copy_with_batch_dim_axis() const {
    using Rule = rules::MoveRole<Usable<Self>, BatchRole, Position>;
    (void)sizeof(Raised<Rule, Self>);
    return detail::relayout<Rule>(__func__, self());
  }
  template <int Position>
  auto copy_with_time_dim_axis() const {
    using Rule = rules::MoveRole<Usable<Self>, TimeRole, Position>;
    (void)sizeof(Raised<Rule, Self>);
    return detail::relayout<Rule>(__func__, self());
  }
  template <int Position>
  auto copy_with_feature_dim_axis() const {
    using Rule = rules::MoveRole<Usable<Self>, FeatureRole, Position>;
    (void)sizeof(Raised<Rule, Self>);
    return detail::relayout<Rule>(__func__, self());
  }
  // These are templates so that a shape pays only for the rules that it is asked for.
  template <class X = Self>
  auto copy_as_batch_major() const {
    using Rule = rules::MoveRole<Usable<X>, BatchRole, 0>;
    (void)sizeof(Raised<Rule, Self>);
    return detail::relayout<Rule>(__func__, self());
  }
  template <class X = Self>
  auto copy_as_time_major() const {
    using Rule = rules::MoveRole<Usable<X>, TimeRole, 0>;
    (void)sizeof(Raised<Rule, Self>);
    return detail::relayout<Rule>(__func__, self());
  }
  template <class X = Self>
  auto copy_with_feature_last() const {
    using Rule = rules::MoveRole<Usable<X>, FeatureRole, -1>;
    (void)sizeof(Raised<Rule, Self>);
    return detail::relayout<Rule>(__func__, self());
  }
  template <class X = Self>
  auto copy_as_batch_feature_major() const {
    using Rule = rules::BatchFeatureMajor<Usable<X>>;
    (void)sizeof(Raised<Rule, Self>);
    return detail::relayout<Rule>(__func__, self());
  }
  template <class X = Self>
  auto copy_as_bt_or_tb_major() const {
    using Rule = rules::BtOrTbMajor<Usable<X>>;
    (void)sizeof(Raised<Rule, Self>);
    return detail::relayout<Rule>(__func__, self());
  }
  template <class X = Self>
  auto copy_as_batch_spatial_major() const {
    using Rule = rules::BatchSpatialMajor<Usable<X>>;
    (void)sizeof(Raised<Rule, Self>);
    return detail::relayout<Rule>(__func__, self());
  }

 private:
  const Self& self() const { return static_cast<const Self&>(*this); }
};

}  // namespace detail
}  // namespace axial
