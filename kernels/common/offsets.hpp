// The rows or columns of a matrix as lists of offsets, which fit any layout and any padding.
#pragma once

#include <memory>

#include "nest.hpp"

namespace axial::detail::kernels {

/// Where the rows or the columns of a matrix lie: evenly spaced, or as a list says.
struct Offsets {
  std::int64_t count = 0;
  std::int64_t stride = 0;
  const std::int64_t* list = nullptr;

  std::int64_t operator[](std::int64_t i) const { return list ? list[i] : i * stride; }
  bool is_adjacent() const { return !list && (stride == 1 || count <= 1); }
};

/// How many of the offsets from `first` on are evenly spaced in both `a` and `b`.
std::int64_t even_run(const Offsets& a, const Offsets& b, std::int64_t first);

/// How many entries past its end `list_run` may write.
inline constexpr std::int64_t run_slack = 8;

/// Lists `count` evenly spaced offsets. It writes whole groups, as the end of a short run is hard to predict.
inline void list_run(std::int64_t* list, std::int64_t first, std::int64_t stride, std::int64_t count) {
  for (std::int64_t i = 0; i < count; i += run_slack) {
#ifndef __CUDACC__
#pragma GCC unroll 8
#endif
    for (std::int64_t j = 0; j < run_slack; ++j, first += stride) list[i + j] = first;
  }
}

/// The valid positions on some axes, as offsets into each of a few operands.
class OffsetLists {
 public:
  OffsetLists(const Domain& domain, Axes axes, std::initializer_list<const std::int64_t*> operands);

  /// Lists the positions for the parents' positions in `point`.
  void update(const Point& point) {
    if (count_ >= 0 && !varies_) return;
    if (nest_.is_line())
      count_ = nest_.line_length(point);
    else
      fill_lists(point);
  }

  std::int64_t count() const { return count_; }
  Offsets operator[](int operand) const {
    return {count_, nest_.column_stride(operand), nest_.is_line() ? nullptr : lists_.get() + operand * room_};
  }

 private:
  void fill_lists(const Point& point);

  Nest nest_;
  bool varies_;
  int operand_count_;
  std::int64_t count_ = -1;
  /// One list after another, each with `room_` entries.
  std::unique_ptr<std::int64_t[]> lists_;
  std::int64_t room_ = 0;
};

}  // namespace axial::detail::kernels
