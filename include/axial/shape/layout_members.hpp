// The layout copies as members, for shapes, tensors and views alike.
#pragma once

#include <axial/rules/broadcast.hpp>
#include <axial/rules/layout.hpp>

namespace axial {

struct UnbroadcastTag {};

/// Makes `copy_compatible_to` repeat the data along the axes that it adds.
inline constexpr UnbroadcastTag unbroadcast{};

namespace detail {

/// `x` with the shape `Rule`: a shape for a shape, a new tensor for a tensor or view. It is checked against `target`.
template <class Rule, class X, class... Target>
auto relayout(const X& x, const Target&... target);

/// Each member is the free function of its name, in layout_copies.hpp.
template <class Self>
class LayoutMembers {
 public:
  template <class A, int Position>
  auto copy_move_axis() const {
    return detail::relayout<rules::MoveAxis<shape_t<Self>, A, Position>>(self());
  }
  template <class Target>
  auto copy_compatible_to(const Target& target) const {
    return detail::relayout<rules::CompatibleTo<shape_t<Self>, shape_t<Target>>>(self(), target);
  }
  template <class Target>
  auto copy_compatible_to(const Target& target, UnbroadcastTag) const {
    return detail::relayout<rules::UnbroadcastTo<shape_t<Self>, shape_t<Target>>>(self(), target);
  }
  template <int Position>
  auto copy_with_batch_dim_axis() const {
    return detail::relayout<rules::MoveRole<shape_t<Self>, BatchRole, Position>>(self());
  }
  template <int Position>
  auto copy_with_time_dim_axis() const {
    return detail::relayout<rules::MoveRole<shape_t<Self>, TimeRole, Position>>(self());
  }
  template <int Position>
  auto copy_with_feature_dim_axis() const {
    return detail::relayout<rules::MoveRole<shape_t<Self>, FeatureRole, Position>>(self());
  }
  // These are templates so that a shape pays only for the rules that it is asked for.
  template <class X = Self>
  auto copy_as_batch_major() const {
    return detail::relayout<rules::MoveRole<shape_t<X>, BatchRole, 0>>(self());
  }
  template <class X = Self>
  auto copy_as_time_major() const {
    return detail::relayout<rules::MoveRole<shape_t<X>, TimeRole, 0>>(self());
  }
  template <class X = Self>
  auto copy_with_feature_last() const {
    return detail::relayout<rules::MoveRole<shape_t<X>, FeatureRole, -1>>(self());
  }
  template <class X = Self>
  auto copy_as_batch_feature_major() const {
    return detail::relayout<rules::BatchFeatureMajor<shape_t<X>>>(self());
  }
  template <class X = Self>
  auto copy_as_bt_or_tb_major() const {
    return detail::relayout<rules::BtOrTbMajor<shape_t<X>>>(self());
  }
  template <class X = Self>
  auto copy_as_batch_spatial_major() const {
    return detail::relayout<rules::BatchSpatialMajor<shape_t<X>>>(self());
  }

 private:
  const Self& self() const { return static_cast<const Self&>(*this); }
};

}  // namespace detail
}  // namespace axial
