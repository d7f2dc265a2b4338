#include "grid.hpp"

#include <cctype>
#include <stdexcept>

namespace suite {

Axes axes_of(const char* letters) {
  Axes axes = 0;
  for (; *letters != 0; ++letters) axes |= std::isalpha(*letters) != 0 ? axis_bit(std::tolower(*letters) - 'a') : 0;
  return axes;
}

Grid::Grid(std::initializer_list<std::int64_t> sizes) {
  for (const std::int64_t size : sizes) sizes_.at[rank_++] = size;
}

Grid Grid::ragged(char letter, std::initializer_list<std::int64_t> lengths, const char* parents) const {
  Grid grid = *this;
  Padding& padding = grid.padding_[letter - 'a'];
  const auto count = static_cast<std::size_t>(only(axes_of(parents)).count());
  if (lengths.size() != count || count > std::size(padding.lengths))
    throw std::logic_error("the lengths do not suit the grid " + name());
  for (; *parents != 0; ++parents) padding.parents[padding.parent_count++] = *parents - 'a';
  for (std::size_t i = 0; i < count; ++i) padding.lengths[i] = lengths.begin()[i];
  return grid;
}

Grid Grid::resized(int axis, std::int64_t size) const {
  Grid grid = *this;
  grid.sizes_.at[axis] = size;
  grid.padding_[axis] = {};
  return grid;
}

Grid Grid::only(Axes axes) const {
  Grid grid = *this;
  for (int axis = 0; axis < rank_; ++axis) {
    Axes needed = axis_bit(axis);
    for (int i = 0; i < padding_[axis].parent_count; ++i) needed |= axis_bit(padding_[axis].parents[i]);
    if ((needed & ~axes) != 0) grid.padding_[axis] = {};
    if ((axes & axis_bit(axis)) == 0) grid.sizes_.at[axis] = 1;
  }
  return grid;
}

Grid Grid::padded() const {
  Grid grid = *this;
  for (Padding& padding : grid.padding_) padding = {};
  return grid;
}

std::int64_t Grid::length(int axis, const Point& point) const {
  const Padding& padding = padding_[axis];
  if (padding.parent_count == 0) return sizes_.at[axis];
  std::int64_t sequence = 0;
  for (int i = 0; i < padding.parent_count; ++i)
    sequence = sequence * sizes_.at[padding.parents[i]] + point.at[padding.parents[i]];
  return padding.lengths[sequence];
}

bool Grid::is_valid(const Point& point) const {
  for (int axis = 0; axis < rank_; ++axis) {
    if (point.at[axis] >= length(axis, point)) return false;
  }
  return true;
}

std::int64_t Grid::count() const {
  std::int64_t count = 1;
  for (int axis = 0; axis < rank_; ++axis) count *= sizes_.at[axis];
  return count;
}

std::vector<Point> Grid::line(int axis, const Point& point) const {
  std::vector<Point> points;
  const std::int64_t end = length(axis, point);
  for (Point next = point.with(axis, 0); next.at[axis] < end; ++next.at[axis]) {
    if (is_valid(next)) points.push_back(next);
  }
  return points;
}

Domain Grid::domain() const {
  Domain domain{};
  domain.rank = rank_;
  for (int axis = 0; axis < rank_; ++axis) {
    const Padding& padding = padding_[axis];
    domain.axes[axis] = {sizes_.at[axis], padding.parent_count > 0 ? padding.lengths : nullptr, padding.parents,
                         padding.parent_count};
  }
  return domain;
}

std::string Grid::name() const {
  std::string text;
  for (int axis = 0; axis < rank_; ++axis) {
    text += (axis > 0 ? "x" : "") + std::to_string(sizes_.at[axis]) + (padding_[axis].parent_count > 0 ? "~" : "");
  }
  return text;
}

Grid::Iterator Grid::begin() const {
  Iterator first{this, {}};
  if (count() == 0) return end();
  if (!is_valid(first.point)) ++first;
  return first;
}

void Grid::Iterator::operator++() {
  const int last = grid->rank_ - 1;
  for (int axis = last; axis >= 0;) {
    if (++point.at[axis] >= grid->length(axis, point)) {
      point.at[axis--] = 0;
      continue;
    }
    // The inner axes start again, and one of them may be empty here.
    int inner = axis + 1;
    while (inner <= last && grid->length(inner, point) > 0) ++inner;
    if (inner > last) return;
    axis = inner - 1;
  }
  grid = nullptr;
}

}  // namespace suite
