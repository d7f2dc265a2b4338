// Running sums, and the largest entries of each line.
#include <axial/backend/functions.hpp>
#include <axial/backend/order_key.hpp>

#include "memory.hpp"
#include "move.hpp"
#include "threads.hpp"

namespace axial::detail::kernels::cpu {
namespace {

enum Slot { out_slot, in_slot };

/// Lines that lie side by side in memory are summed together, so that each step reads whole cache lines.
constexpr std::int64_t group_size = 256;

/// Calls `visit(nest, offsets, lines, length)` for runs of neighbouring lines along `axis` that have one length.
template <class Call, class Visit>
void for_each_lines(const Call& call, Visit visit) {
  const Domain& domain = call.domain;
  const Nest nest(domain, all_axes(domain) & ~axis_bit(call.axis), {call.out.strides, call.in.strides});
  parallel(nest, 2 * volume(domain, all_axes(domain)), out_slot, [&](const Window& window) {
    Cursor cursor = nest.start();
    const auto visit_run = [&](std::int64_t lines) {
      visit(nest, cursor.offsets.data(), lines, length_at(domain, call.axis, cursor.point));
    };
    if (nest.ends_in(parents_of(domain, axis_bit(call.axis))))
      nest.for_each_point(cursor, window, [&] { visit_run(1); });
    else
      nest.for_each_run(cursor, window, visit_run);
  });
}

template <class T>
void scan_lines(const Scan& call, const Nest& nest, const std::int64_t* at, std::int64_t lines, std::int64_t length) {
  using Wide = std::conditional_t<is_float(type_of<T>), double, std::int64_t>;
  const std::int64_t out_stride = nest.column_stride(out_slot);
  const std::int64_t in_stride = nest.column_stride(in_slot);
  const std::int64_t group = call.out.strides[call.axis] < out_stride ? 1 : group_size;
  Wide sums[group_size];
  for (std::int64_t first = 0; first < lines; first += group) {
    const std::int64_t count = std::min(group, lines - first);
    std::fill_n(sums, count, Wide{0});
    for (std::int64_t step = 0; step < length; ++step) {
      const std::int64_t position = call.reversed ? length - 1 - step : step;
      T* out =
          static_cast<T*>(call.out.data) + (at[out_slot] + first * out_stride + position * call.out.strides[call.axis]);
      const T* in = static_cast<const T*>(call.in.data) +
                    (at[in_slot] + first * in_stride + position * call.in.strides[call.axis]);
      for (std::int64_t i = 0; i < count; ++i) {
        const Wide next = fn::Add::scalar(sums[i], static_cast<Wide>(in[i * in_stride]));
        out[i * out_stride] = static_cast<T>(call.exclusive ? sums[i] : next);
        sums[i] = next;
      }
    }
  }
}

/// The best come first in this order.
using Entry = std::pair<std::uint64_t, std::int64_t>;

/// Keeps the best so far in a heap, whose root most entries do not beat.
template <class T>
void rank_line(const TopK& call, const T* in, std::int64_t length, std::int64_t* out, std::vector<Entry>& best) {
  const std::uint64_t flip = call.largest ? ~std::uint64_t{0} : 0;
  const std::int64_t count = std::min(call.count, length);
  const auto ranked = [&](std::int64_t position) {
    return Entry{order_key(in[position * call.in.strides[call.axis]]) ^ flip, position};
  };
  best.clear();
  for (std::int64_t position = 0; position < count; ++position) best.push_back(ranked(position));
  if (count < length) std::make_heap(best.begin(), best.end());
  for (std::int64_t position = count; position < length; ++position) {
    const Entry entry = ranked(position);
    if (entry.first >= best.front().first) continue;
    std::pop_heap(best.begin(), best.end());
    best.back() = entry;
    std::push_heap(best.begin(), best.end());
  }
  std::sort(best.begin(), best.end());
  for (std::int64_t i = 0; i < count; ++i) out[i * call.out.strides[call.axis]] = best.data()[i].second;
}

}  // namespace

void run(const Scan& call) {
  with_type(call.in.type, [&](auto element) {
    for_each_lines(call, [&](const Nest& nest, const std::int64_t* at, std::int64_t lines, std::int64_t length) {
      scan_lines<decltype(element)>(call, nest, at, lines, length);
    });
  });
}

void run(const TopK& call) {
  if (call.count == 0) return;
  with_type(call.in.type, [&](auto element) {
    for_each_lines(call, [&](const Nest& nest, const std::int64_t* at, std::int64_t lines, std::int64_t length) {
      std::vector<Entry> best;
      for (std::int64_t i = 0; i < lines; ++i) {
        rank_line(call,
                  static_cast<const decltype(element)*>(call.in.data) + (at[in_slot] + i * nest.column_stride(in_slot)),
                  length, static_cast<std::int64_t*>(call.out.data) + (at[out_slot] + i * nest.column_stride(out_slot)),
                  best);
      }
    });
  });
}

}  // namespace axial::detail::kernels::cpu
