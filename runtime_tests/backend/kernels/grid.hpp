// The positions of a case. Its axes are called a, b, c and so on.
#pragma once

#include <axial/backend/domain.hpp>
#include <string>
#include <vector>

#include "element.hpp"

namespace suite {

inline constexpr int most_axes = 6;

/// A position, size or stride for each axis. The arrays are plain ones because the suite runs unoptimised.
struct Point {
  std::int64_t at[most_axes] = {};

  /// The same with `value` on `axis`.
  Point with(int axis, std::int64_t value) const {
    Point moved = *this;
    moved.at[axis] = value;
    return moved;
  }
};

/// The axes whose letters, in either case, are in `letters`.
Axes axes_of(const char* letters);

class Grid {
 public:
  Grid(std::initializer_list<std::int64_t> sizes);

  /// The same with padding along the axis `letter`. Its `lengths` are row-major over `parents`, which come before it.
  Grid ragged(char letter, std::initializer_list<std::int64_t> lengths, const char* parents = "a") const;
  /// The same with another size and no padding along `axis`.
  Grid resized(int axis, std::int64_t size) const;
  /// The others get a size of 1. An axis that loses a parent loses its padding.
  Grid only(Axes axes) const;
  /// The same with the padding made valid.
  Grid padded() const;

  int rank() const { return rank_; }
  std::int64_t size(int axis) const { return sizes_.at[axis]; }
  std::int64_t length(int axis, const Point& point) const;
  bool is_valid(const Point& point) const;
  /// The positions with the padding.
  std::int64_t count() const;
  /// The valid points of the line along `axis` through `point`.
  std::vector<Point> line(int axis, const Point& point) const;

  /// It points into this grid.
  Domain domain() const;
  /// Such as "3x5~x7", where a tilde marks padding.
  std::string name() const;

  /// Visits the valid points in row-major order.
  struct Iterator {
    const Grid* grid;
    Point point;

    const Point& operator*() const { return point; }
    bool operator!=(const Iterator& other) const { return grid != other.grid; }
    void operator++();
  };

  Iterator begin() const;
  Iterator end() const { return {nullptr, {}}; }

 private:
  struct Padding {
    /// 0 if the axis has no padding.
    int parent_count = 0;
    int parents[most_axes] = {};
    std::int64_t lengths[16] = {};
  };

  int rank_ = 0;
  Point sizes_;
  Padding padding_[most_axes];
};

}  // namespace suite
