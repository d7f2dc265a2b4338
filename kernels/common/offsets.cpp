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
    : nest_(domain, axes, operands), varies_((parents_of(domain, axes) & ~axes) != 0), lists_(operands.size()) {}

void OffsetLists::update(const Point& point) {
  if (count_ >= 0 && !varies_) return;
  if (nest_.is_line()) {
    count_ = nest_.line_length(point);
    return;
  }
  for (std::vector<std::int64_t>& list : lists_) list.clear();
  Cursor cursor = nest_.start();
  cursor.point = point;
  nest_.for_each_run(cursor, {}, [&](std::int64_t count) {
    for (std::size_t operand = 0; operand < lists_.size(); ++operand) {
      const std::int64_t stride = nest_.column_stride(static_cast<int>(operand));
      for (std::int64_t i = 0; i < count; ++i) lists_[operand].push_back(cursor.offsets[operand] + i * stride);
    }
  });
  count_ = static_cast<std::int64_t>(lists_[0].size());
}

}  // namespace axial::detail::kernels
