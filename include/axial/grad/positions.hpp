// The positions that a recorded call ranged over.
#pragma once

#include <axial/backend/domain.hpp>
#include <axial/shape/dims.hpp>
#include <functional>

namespace axial::detail::tape {

/// A domain that keeps its lengths alive, in host memory.
class Positions {
 public:
  /// The one position of no axes.
  Positions() { domain_.rank = 0; }
  explicit Positions(const Dims& dims);

  const kernels::Domain& domain() const { return domain_; }
  int rank() const { return domain_.rank; }
  std::int64_t size(int axis) const { return domain_.axes[axis].size; }
  kernels::Axes all_axes() const { return kernels::axis_bit(rank()) - 1; }

  /// That of a ragged or packed axis, with its `values`; null if it has none.
  const Table& table(int axis) const;

  bool is_empty() const;
  std::int64_t valid_count() const;
  /// Visits the valid ones, in row-major order.
  void for_each(const std::function<void(const Point&)>& visit) const;

  /// The axes that have padding, and those that their lengths vary over.
  kernels::Axes ragged_axes() const;
  kernels::Axes parent_axes() const;

  /// The axes that have more than one position, and along which `operand` moves.
  kernels::Axes axes_of(const kernels::Operand& operand) const;

  /// The other axes get the size 1, so operands keep their strides. A sequence that loses a parent is as long as the
  /// longest along that.
  Positions only(kernels::Axes kept) const;

  /// The same at one `position` of an `axis`.
  Positions at(int axis, std::int64_t position) const;

  /// With one more axis, at the end.
  Positions with_axis(std::int64_t size) const;

 private:
  template <class LengthAt>
  void set_lengths(int axis, const LengthAt& length_for);

  kernels::Domain domain_;
  std::array<Table, max_joint_rank> tables_;
};

}  // namespace axial::detail::tape
