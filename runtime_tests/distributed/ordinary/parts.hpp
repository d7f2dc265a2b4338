// Shards that are cut by hand in one process, and what the ranks' results are when they are put together.
#pragma once

#include <axial/distributed/shard.hpp>

#include "support/reference.hpp"

namespace by_hand {

struct Ranks : Dynamic {};

template <class A>
using Part = dist::Shard<A, Ranks>;

/// The positions that one rank has.
struct Range {
  std::int64_t begin;
  std::int64_t end;
};

/// Three ranks' parts of 5 positions. They are uneven, and one is empty.
inline constexpr Range three_parts[] = {{0, 2}, {2, 2}, {2, 5}};

/// A view of that `range` of `A`, which is called `To` there.
template <class A, class To = Part<A>, class X>
auto part_of(const X& x, Range range) {
  using S = detail::ToShape<detail::mp_replace<detail::AxesOf<X>, A, To>>;
  const auto part = slice<A>(x, range.begin, range.end);
  return detail::view_of(part, detail::scaled_shape<S, detail::AxesOf<S>>("part_of", part.shape(), {}), part.strides());
}

/// What one rank has computed.
struct Share {
  reference::Table entries;
  /// The sharded axis and its size. The name is empty if the type says that each rank has all of the result.
  std::string axis;
  std::int64_t size = 0;
};

/// `number(offset)` gives an element. Unlike `reference::table`, this is compiled once for all shapes.
inline Share share_of(const detail::Dims& dims, const std::int64_t* strides, int sharded,
                      const std::function<double(std::int64_t)>& number) {
  const auto name = [&](int axis) { return detail::type_in(dims.name(axis)()); };
  std::vector<reference::Axis> axes;
  for (int axis = 0; axis < dims.rank(); ++axis) {
    const detail::AxisInfo& info = dims.info(axis);
    axes.push_back({name(axis), dims.size(axis), strides[axis], info.ragged ? dims.all_lengths(axis) : Ints{}, {}});
    for (int i = 0; i < info.parent_count; ++i) axes.back().parents.push_back(name(info.parents[i]));
  }
  Share share;
  if (sharded < dims.rank()) share = {{}, name(sharded), dims.size(sharded)};
  reference::walk(axes, [&](const reference::Position& position, std::int64_t offset, bool is_valid) {
    if (is_valid) share.entries[position] = number(offset);
  });
  return share;
}

template <class T>
std::function<double(std::int64_t)> numbers_at(const T* data) {
  return [data](std::int64_t offset) { return reference::number(data[offset]); };
}

template <class X>
Share share_of(const X& x) {
  return share_of(detail::dims(x.shape()), detail::strides_of(x).data(),
                  detail::mp_find_if<detail::AxesOf<X>, detail::IsSharded>::value, numbers_at(x.data()));
}

/// `name` with `A` for each `Shard<A, Ranks>`.
inline std::string whole_name(std::string name) {
  for (const std::string_view word : {"Shard<", ", Ranks>"}) {
    for (auto place = name.find(word); place != std::string::npos; place = name.find(word))
      name.erase(place, word.size());
  }
  return name;
}

/// The first difference between the ranks' `shares`, one after another, and one process's result.
inline std::string difference(const std::vector<Share>& shares, const reference::Table& whole) {
  reference::Table joined;
  std::int64_t offset = 0;
  for (const Share& share : shares) {
    if (share.axis.empty()) joined.clear();
    for (const auto& [position, value] : share.entries) {
      reference::Position moved;
      for (const auto& [axis, place] : position) moved[whole_name(axis)] = place + (axis == share.axis ? offset : 0);
      joined[moved] = value;
    }
    offset += share.size;
    if (!share.axis.empty() && &share != &shares.back()) continue;
    if (std::string found = reference::difference(joined, whole, 1e-5); !found.empty()) return found;
  }
  return "";
}

}  // namespace by_hand
