// The positions of the first entries of each line, in the order of their keys.
#include <axial/backend/host/compare.hpp>
#include <limits>
#include <numeric>

#include "entries.hpp"
#include "lines.hpp"
#include "memory.hpp"
#include "move.hpp"
#include "pieces.hpp"
#include "radix_sort.hpp"
#include "simd/rank.hpp"

namespace axial::detail::kernels::cpu {
namespace {

/// So many keys are made at a time, and stay in the first cache.
constexpr std::int64_t key_batch = 1024;

/// Up to here, comparing each key with all others beats a sort, as it needs no branch.
constexpr std::int64_t longest_counted = 64;

/// Whether all of a line is sorted to find its first `count` entries.
bool sorts_all(std::int64_t length, std::int64_t count) { return count > length / 16; }

struct ComesBefore {
  template <class Key>
  bool operator()(const Keyed<Key>& a, const Keyed<Key>& b) const {
    return a.key != b.key ? a.key < b.key : a.position < b.position;
  }
};

/// Ranks short lines of any lengths, one in each lane of a vector. The last of them wait for its destruction.
template <class Key>
class ShortLines {
 public:
  explicit ShortLines(const TopK& call) : call_(call) {}
  ShortLines(const ShortLines&) = delete;
  ShortLines& operator=(const ShortLines&) = delete;
  ~ShortLines() {
    if (count_ == 0) return;
    // The spare lanes repeat a line.
    std::fill(waiting_ + count_, waiting_ + lanes, waiting_[0]);
    rank();
  }

  void add(const Lines& lines, std::int64_t origin) {
    for (std::int64_t i = 0; i < lines.count; ++i) {
      waiting_[count_++] = {lines.out_offset + i * lines.out_stride, lines.in_offset + i * lines.in_stride,
                            lines.length, origin};
      if (count_ == lanes) rank();
    }
  }

 private:
  static constexpr std::int64_t lanes = ranked_together;

  struct Line {
    std::int64_t out_offset;
    std::int64_t in_offset;
    std::int64_t length;
    std::int64_t origin;
  };

  void rank() {
    Key lengths[lanes];
    for (std::int64_t lane = 0; lane < lanes; ++lane) lengths[lane] = static_cast<Key>(waiting_[lane].length);
    const Key longest = *std::max_element(lengths, lengths + lanes);
    Key keys[longest_counted * lanes];
    with_word(size_of(call_.in.type), [&](auto word) {
      decltype(word) elements[longest_counted * lanes];
      const std::int64_t step = call_.in.strides[call_.axis];
      for (std::int64_t lane = 0; lane < lanes; ++lane) {
        const auto* const in = static_cast<const decltype(word)*>(call_.in.data) + waiting_[lane].in_offset;
        const std::int64_t last = waiting_[lane].length - 1;
        for (std::int64_t i = 0; i < longest; ++i) elements[i * lanes + lane] = in[std::min(i, last) * step];
      }
      loops_.load_keys(keys, elements, call_.in.type, longest * lanes, call_.largest);
    });
    Key places[longest_counted * lanes];
    loops_.find_places(places, keys, lengths, longest);
    // The keys have served, and their memory takes the positions in order.
    for (Key i = 0; i < longest; ++i) {
#pragma GCC unroll 8
      for (std::int64_t lane = 0; lane < lanes; ++lane) keys[places[i * lanes + lane] * lanes + lane] = i;
    }
    const std::int64_t step = call_.out.strides[call_.axis];
    const std::int64_t most = std::min<std::int64_t>(call_.count, longest);
    for (std::int64_t lane = 0; lane < count_; ++lane) {
      const Line line = waiting_[lane];
      auto* const out = static_cast<std::int64_t*>(call_.out.data) + line.out_offset;
      // A shorter line writes its last position again, as loops of one length are easier to predict.
      for (std::int64_t i = 0; i < most; ++i) {
        const std::int64_t place = std::min(i, line.length - 1);
        out[place * step] = line.origin + keys[place * lanes + lane];
      }
    }
    count_ = 0;
  }

  const TopK& call_;
  const RankLoops<Key>& loops_ = rank_loops<Key>();
  Line waiting_[lanes];
  std::int64_t count_ = 0;
};

/// Ranks the lines of one task, and keeps the memory for that.
template <class Key>
class Ranker {
 public:
  explicit Ranker(const TopK& call)
      : call_(call),
        type_(call.in.type),
        in_step_(call.in.strides[call.axis]),
        out_step_(call.out.strides[call.axis]) {}

  /// The positions that are written count from `origin`.
  void operator()(const Lines& lines, std::int64_t origin = 0) {
    const std::int64_t length = lines.length;
    const std::int64_t count = std::min(call_.count, length);
    if (length <= (sizeof(Key) == 4 && sorts_all(length, count) ? longest_counted : longest_counted / 2))
      return short_lines_.add(lines, origin);
    // Lines that lie side by side share their cache lines, so several are moved in and out together.
    const std::int64_t group = in_step_ == 1 && out_step_ == 1 ? 1 : 16;
    for (std::int64_t first = 0; first < lines.count; first += group) {
      const std::int64_t rows = std::min(group, lines.count - first);
      Plane in{address(call_.in, lines.in_offset + first * lines.in_stride), type_, lines.in_stride, in_step_};
      const Plane out{address(call_.out, lines.out_offset + first * lines.out_stride), Type::i64, lines.out_stride,
                      out_step_};
      if (in_step_ != 1) {
        const Plane strided = std::exchange(in, {elements_.reserve(rows * length * size_of(type_)), type_, length, 1});
        move_plane(in, strided, rows, length);
      }
      const Plane staged = out_step_ == 1 ? out : Plane{positions_.reserve(rows * count), Type::i64, count, 1};
      for (std::int64_t row = 0; row < rows; ++row) {
        const void* const line = advance(in.data, type_, row * in.row_stride);
        const Keyed<Key>* best = sorts_all(length, count) ? sorted(line, length) : best_of(line, length, count);
        std::int64_t* const positions = static_cast<std::int64_t*>(staged.data) + row * staged.row_stride;
        for_each_range(count, 2 * static_cast<double>(count), [&](std::int64_t begin, std::int64_t end) {
          for (std::int64_t i = begin; i < end; ++i) positions[i] = origin + best[i].position;
        });
      }
      if (out_step_ != 1) move_plane(out, staged, rows, count);
    }
  }

 private:
  void load(Key* keys, const void* elements, std::int64_t first, std::int64_t count) const {
    loops_.load_keys(keys, advance(elements, type_, first), type_, count, call_.largest);
  }

  const Keyed<Key>* sorted(const void* line, std::int64_t length) {
    Keyed<Key>* const entries = entries_.reserve(2 * length);
    for_each_range(length, 2 * static_cast<double>(length), [&](std::int64_t begin, std::int64_t end) {
      Key keys[key_batch];
      for (std::int64_t first = begin; first < end; first += key_batch) {
        const std::int64_t count = std::min(key_batch, end - first);
        load(keys, line, first, count);
        for (std::int64_t i = 0; i < count; ++i) entries[first + i] = {keys[i], static_cast<Key>(first + i)};
      }
    });
    return sort_by_key(entries, entries + length, length);
  }

  /// Puts the `count` best from `begin` up to `end` first in `best`, which has room for twice as many and a batch. It
  /// collects the keys within a bound, which gets tighter each time that the room runs out.
  void collect(Keyed<Key>* best, std::int64_t count, const void* line, std::int64_t begin, std::int64_t end) const {
    Key keys[key_batch];
    std::int32_t within[key_batch];
    Key bound = 0;
    std::int64_t held = 0;
    for (std::int64_t first = begin; first < end; first += key_batch) {
      const std::int64_t loaded = std::min(key_batch, end - first);
      load(keys, line, first, loaded);
      if (first == begin) bound = loops_.bound(keys, loaded, count);
      const std::int64_t found = loops_.list_within(within, keys, loaded, bound);
      for (std::int64_t i = 0; i < found; ++i) best[held++] = {keys[within[i]], static_cast<Key>(first + within[i])};
      if (held <= 2 * count) continue;
      std::nth_element(best, best + count - 1, best + held, ComesBefore{});
      held = count;
      // A later key must be less than the last of these, and none is less than the least.
      if (best[count - 1].key == std::numeric_limits<Key>::min()) break;
      bound = best[count - 1].key - 1;
    }
    std::sort(best, best + held, ComesBefore{});
  }

  /// Threads take parts of a long line, and the best of all are among the best of those.
  const Keyed<Key>* best_of(const void* line, std::int64_t length, std::int64_t count) {
    const int threads = threads_for(static_cast<double>(length));
    const std::int64_t parts = threads == 1 ? 1 : std::clamp<std::int64_t>(length / (256 * count), 1, threads);
    const std::int64_t room = 2 * count + key_batch;
    Keyed<Key>* const best = entries_.reserve(parts * room);
    if (parts == 1) {
      collect(best, count, line, 0, length);
      return best;
    }
    parallel_for(threads, parts, [&](std::int64_t part) {
      collect(best + part * room, count, line, length * part / parts, length * (part + 1) / parts);
    });
    for (std::int64_t part = 1; part < parts; ++part) std::copy_n(best + part * room, count, best + part * count);
    std::sort(best, best + parts * count, ComesBefore{});
    return best;
  }

  const TopK& call_;
  const RankLoops<Key>& loops_ = rank_loops<Key>();
  Type type_;
  std::int64_t in_step_;
  std::int64_t out_step_;
  ShortLines<Key> short_lines_{call_};
  Scratch<std::byte> elements_;
  Scratch<std::int64_t> positions_;
  Scratch<Keyed<Key>> entries_;
};

/// Calls `visit` with a key that holds any element of the call, and any position.
template <class Visit>
void with_key(const TopK& call, const Visit& visit) {
  if (size_of(call.in.type) <= 4 && call.domain.axes[call.axis].size <= INT32_MAX) return visit(std::int32_t{});
  visit(std::int64_t{});
}

/// The cost of sharing out `lines` of `length`. It is 0 for a few long ones, which keep more threads busy one by one.
double cost_of(double lines, std::int64_t length, std::int64_t count) {
  const auto elements = static_cast<double>(length);
  return threads_for(elements) > lines ? 0 : lines * elements * (sorts_all(length, count) ? 16 : 2);
}

}  // namespace

void run(const TopK& call) {
  if (call.count == 0) return;
  const double lines = volume(call.domain, all_axes(call.domain) & ~axis_bit(call.axis));
  with_key(call, [&](auto key) {
    for_each_lines(call, cost_of(lines, call.domain.axes[call.axis].size, call.count),
                   [&] { return Ranker<decltype(key)>(call); });
  });
}

void sort_sequences(const TopK& call, const std::vector<std::int64_t>& lengths) {
  std::vector<std::int64_t> starts(lengths.size() + 1);
  std::partial_sum(lengths.begin(), lengths.end(), starts.begin() + 1);
  if (starts.back() == 0) return;
  const auto count = static_cast<std::int64_t>(lengths.size());
  const double lines = volume(call.domain, all_axes(call.domain) & ~axis_bit(call.axis));
  const double cost = cost_of(lines * static_cast<double>(count), divide_up(starts.back(), count), call.count);
  const bool shares_sequences = static_cast<double>(count) > lines;
  for_each_range(count, shares_sequences ? cost : 0, [&](std::int64_t begin, std::int64_t end) {
    with_key(call, [&](auto key) {
      for_each_lines(call, shares_sequences ? 0 : cost, [&] {
        return [&, rank = Ranker<decltype(key)>(call)](const Lines& whole) mutable {
          for (std::int64_t sequence = begin; sequence < end; ++sequence) {
            const std::int64_t start = starts.data()[sequence];
            Lines part = whole;
            part.out_offset += start * call.out.strides[call.axis];
            part.in_offset += start * call.in.strides[call.axis];
            part.length = lengths.data()[sequence];
            if (part.length > 0) rank(part, start);
          }
        };
      });
    });
  });
}

}  // namespace axial::detail::kernels::cpu
