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

void OffsetLists::fill_lists(const Point& point) {
  Cursor cursor = nest_.start();
  cursor.point = point;
  // Counting first is cheaper than lists that grow.
  count_ = 0;
  nest_.for_each_block(cursor, {}, [&](std::int64_t rows, std::int64_t columns) { count_ += rows * columns; });
  if (count_ + run_slack > room_) {
    lists_.reset(new std::int64_t[static_cast<std::size_t>((count_ + run_slack) * operand_count_)]);
    room_ = count_ + run_slack;
  }
  std::int64_t* next = lists_.get();
  nest_.for_each_run(cursor, {}, [&](std::int64_t count) {
    for (int operand = 0; operand < operand_count_; ++operand)
      list_run(next + operand * room_, cursor.offsets[operand], nest_.column_stride(operand), count);
    next += count;
  });
}

}  // namespace axial::detail::kernels
