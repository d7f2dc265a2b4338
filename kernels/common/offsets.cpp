#include "offsets.hpp"

namespace axial::detail::kernels {

std::int64_t even_run(const Offsets& a, const Offsets& b, std::int64_t first) {
  if (!a.list && !b.list) return a.count - first;
  std::int64_t end = std::min(first + 2, a.count);
  while (end < a.count && a[end] - a[end - 1] == a[first + 1] - a[first] &&
         b[end] - b[end - 1] == b[first + 1] - b[first]) {
    ++end;
  }
  return end - first;
}

OffsetLists::OffsetLists(const Domain& domain, Axes axes, std::initializer_list<const std::int64_t*> operands)
    : nest_(domain, axes, operands),
      varies_((parents_of(domain, axes) & ~axes) != 0),
      operand_count_(static_cast<int>(operands.size())) {}

void OffsetLists::update(const Point& point) {
  if (count_ >= 0 && !varies_) return;
  if (nest_.is_line()) {
    count_ = nest_.line_length(point);
    return;
  }
  Cursor cursor = nest_.start();
  cursor.point = point;
  // Counting first is cheaper than lists that grow.
  count_ = 0;
  nest_.for_each_block(cursor, {}, [&](std::int64_t rows, std::int64_t columns) { count_ += rows * columns; });
  if (count_ > room_) {
    lists_.reset(new std::int64_t[static_cast<std::size_t>(count_ * operand_count_)]);
    room_ = count_;
  }
  std::int64_t* next = lists_.get();
  nest_.for_each_run(cursor, {}, [&](std::int64_t count) {
    for (int operand = 0; operand < operand_count_; ++operand) {
      std::int64_t* const list = next + operand * room_;
      const std::int64_t first = cursor.offsets[operand];
      const std::int64_t stride = nest_.column_stride(operand);
      for (std::int64_t i = 0; i < count; ++i) list[i] = first + i * stride;
    }
    next += count;
  });
}

}  // namespace axial::detail::kernels
