#include "numbering.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "common/nest.hpp"

namespace axial::detail::kernels::cuda {
namespace {

/// Packing costs two passes over the data, and a product takes its rows in tiles anyway.
constexpr std::int64_t wasted_share = 4;
constexpr std::int64_t free_rows = 16;

bool has(Axes axes, int axis) { return (axes & axis_bit(axis)) != 0; }

Axes with_lengths(const Domain& domain, Axes axes) {
  Axes found = 0;
  for (int axis = 0; axis < domain.rank; ++axis) found |= domain.axes[axis].lengths ? axes & axis_bit(axis) : 0;
  return found;
}

void add_level(Walk& walk, std::int64_t size, std::int64_t stride) {
  walk.sizes[walk.rank].value = size;
  walk.strides[walk.rank++] = stride;
}

/// Adds an axis without lengths, as part of the level before it if it can be.
void add_plain(Walk& walk, std::int64_t size, std::int64_t stride) {
  const int last = walk.rank - 1;
  walk.count *= size;
  if (size == 1) return;
  if (last > walk.ragged + walk.parent_count && stride == walk.strides[last] * walk.sizes[last].value)
    walk.sizes[last].value *= size;
  else
    add_level(walk, size, stride);
}

void find_divisors(Walk& walk) {
  for (int level = 0; level < walk.rank; ++level) walk.sizes[level] = divisor_of(walk.sizes[level].value);
}

/// Builds a numbering from the inside out.
class Builder {
 public:
  Builder(const Domains& domains, const Operand& first, const Operand& second)
      : host_(domains.host), device_(domains.device), operands_{&first, &second} {
    for (Walk& walk : result_.walks) walk = even_walk(1, 0);
  }

  /// `ragged` are those of `axes` whose lengths count.
  Numbering build(Axes axes, Axes ragged) {
    const Axes parents = parents_of(host_, ragged);
    // The sequences run along the innermost axis that has lengths and is no parent.
    int along = -1;
    int order[max_joint_rank];
    int* end = order;
    for (int axis = 0; axis < host_.rank; ++axis) {
      if (has(axes & ~parents, axis)) *end++ = axis;
    }
    const auto reach = [&](int axis) { return std::abs(operands_[0]->strides[axis]); };
    std::sort(order, end, [&](int a, int b) { return reach(a) != reach(b) ? reach(a) < reach(b) : a > b; });
    for (const int* axis = order; axis != end; ++axis) {
      if (!has(ragged, *axis)) {
        for (int i = 0; i < 2; ++i) add_plain(result_.walks[i], host_.axes[*axis].size, operands_[i]->strides[*axis]);
      } else if (along < 0) {
        along = *axis;
        if (ragged == axis_bit(along))
          add_sequences(along);
        else
          list_sequences(along, (ragged | parents) & ~axis_bit(along));
      }
    }
    for (Walk& walk : result_.walks) find_divisors(walk);
    return std::move(result_);
  }

 private:
  void add_ragged(int along, std::int64_t total, std::int64_t sequences, const std::int64_t* starts) {
    for (int i = 0; i < 2; ++i) {
      Walk& walk = result_.walks[i];
      walk.count *= total;
      walk.ragged = walk.rank;
      walk.sequences = sequences;
      walk.starts = starts;
      add_level(walk, total, operands_[i]->strides[along]);
    }
  }

  /// For the only axis with lengths, whose starts are on the device already.
  void add_sequences(int along) {
    const Extent& extent = host_.axes[along];
    const std::int64_t sequences = count_of(host_, parents_of(host_, axis_bit(along)));
    if (sequences == 1) {
      for (int i = 0; i < 2; ++i) add_plain(result_.walks[i], extent.lengths[0], operands_[i]->strides[along]);
      return;
    }
    add_ragged(along, std::accumulate(extent.lengths, extent.lengths + sequences, std::int64_t{0}), sequences,
               device_.axes[along].lengths + sequences);
    for (int i = 0; i < 2; ++i) {
      for (int place = extent.parent_count - 1; place >= 0; --place) {
        const int parent = extent.parents[place];
        if (host_.axes[parent].size == 1) continue;
        add_level(result_.walks[i], host_.axes[parent].size, operands_[i]->strides[parent]);
        ++result_.walks[i].parent_count;
      }
    }
  }

  /// Uploads the start and the offsets of the sequence at each valid position of `listed`.
  void list_sequences(int along, Axes listed) {
    std::vector<std::int64_t> table{0};
    std::vector<std::int64_t> bases[2];
    const Nest nest(host_, listed, {operands_[0]->strides, operands_[1]->strides});
    kernels::Cursor cursor = nest.start();
    nest.for_each_point(cursor, {}, [&] {
      table.push_back(table.back() + length_at(host_, along, cursor.point));
      for (std::size_t i = 0; i < 2; ++i) bases[i].push_back(cursor.offsets[i]);
    });
    const std::int64_t total = table.back();
    const auto sequences = static_cast<std::int64_t>(bases[0].size());
    for (const std::vector<std::int64_t>& some : bases) table.insert(table.end(), some.begin(), some.end());
    result_.table = Buffer(table.data(), table.size() * sizeof table[0]);
    add_ragged(along, total, sequences, result_.table.data<std::int64_t>());
    for (int i = 0; i < 2; ++i) result_.walks[i].bases = result_.walks[i].starts + (i + 1) * sequences + 1;
  }

  const Domain& host_;
  const Domain& device_;
  const Operand* operands_[2];
  Numbering result_;
};

}  // namespace

Walk walk_over(std::initializer_list<Level> levels) {
  Walk walk{};
  walk.count = 1;
  walk.ragged = -1;
  for (const Level& level : levels) add_plain(walk, level.size, level.stride);
  find_divisors(walk);
  return walk;
}

Numbering number_valid(const Domains& domains, Axes axes, const Operand& first, const Operand& second) {
  return Builder(domains, first, second).build(axes, with_lengths(domains.host, axes));
}

Numbering number_with_some_padding(const Domains& domains, Axes axes, const Operand& first, const Operand& second) {
  Numbering valid = number_valid(domains, axes, first, second);
  const std::int64_t wasted = count_of(domains.host, axes) - valid.count();
  if (wasted == 0 || valid.count() == 0 || wasted > std::max(free_rows, (valid.count() + wasted) / wasted_share))
    return valid;
  Numbering padded = Builder(domains, first, second).build(axes, 0);
  return std::move(padded.walks[0].even_stride() && padded.walks[1].even_stride() ? padded : valid);
}

}  // namespace axial::detail::kernels::cuda
