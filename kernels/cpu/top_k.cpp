// The positions of the first entries of each line, in the order of their keys.
#include "keys.hpp"
#include "lines.hpp"
#include "memory.hpp"
#include "move.hpp"

namespace axial::detail::kernels::cpu {
namespace {

/// So many keys are made at a time, and stay in the first cache.
constexpr std::int64_t key_batch = 1024;

/// Keys are compared in blocks of this many, which the compiler makes vectors of.
constexpr std::int64_t key_block = 16;

template <class Key>
bool comes_before(const Keyed<Key>& a, const Keyed<Key>& b) {
  if constexpr (sizeof(Key) == 4) {
    const auto both = [](const Keyed<Key>& x) { return x.key * (std::int64_t{1} << 32) + x.position; };
    return both(a) < both(b);
  } else {
    return (a.key < b.key) | ((a.key == b.key) & (a.position < b.position));
  }
}

/// Puts `entry` in the place of the root of a heap, which is the last of them in order.
template <class Key>
void replace_root(Keyed<Key>* heap, std::int64_t count, const Keyed<Key> entry) {
  std::int64_t place = 0;
  for (std::int64_t child = 1; child < count; child = 2 * place + 1) {
    child += comes_before(heap[child], heap[std::min(child + 1, count - 1)]) ? 1 : 0;
    if (!comes_before(entry, heap[child])) break;
    heap[place] = heap[child];
    place = child;
  }
  heap[place] = entry;
}

/// A key's place is the number of those that come before it. Counting them needs no branch, which beats any sort of a
/// short line. Up to three keys past the end are read.
template <class Key>
void rank_by_counting(const Key* keys, Key length, std::int64_t* positions) {
  constexpr Key lanes = sizeof(Key) == 4 ? 4 : 1;
  for (Key first = 0; first < length; first += lanes) {
    Key places[lanes] = {};
    for (Key other = 0; other < length; ++other) {
      const Key key = keys[other];
#pragma omp simd
      for (Key i = 0; i < lanes; ++i)
        places[i] += (key < keys[first + i]) | ((key == keys[first + i]) & (other < first + i));
    }
    for (Key i = 0; i < std::min<Key>(lanes, length - first); ++i) positions[places[i]] = first + i;
  }
}

/// Ranks the lines of one task, and keeps the memory for that.
template <class Key>
class Ranker {
 public:
  explicit Ranker(const TopK& call) : call_(call), type_(call.in.type) {}

  void operator()(const Lines& lines) {
    const std::int64_t length = lines.length;
    const std::int64_t count = std::min(call_.count, length);
    const std::int64_t in_step = call_.in.strides[call_.axis];
    const std::int64_t out_step = call_.out.strides[call_.axis];
    // Lines that lie side by side share their cache lines, so several are moved in and out together.
    const std::int64_t group = std::max<std::int64_t>(key_batch / length, in_step == 1 && out_step == 1 ? 1 : 16);
    for (std::int64_t first = 0; first < lines.count; first += group) {
      const std::int64_t rows = std::min(group, lines.count - first);
      const Plane in{address(call_.in, lines.in_offset + first * lines.in_stride), type_, lines.in_stride, in_step};
      const Plane out{address(call_.out, lines.out_offset + first * lines.out_stride), Type::i64, lines.out_stride,
                      out_step};
      void* elements = in.data;
      if (in_step != 1 || (rows > 1 && lines.in_stride != length)) {
        elements = elements_.reserve(rows * length * size_of(type_));
        move_plane({elements, type_, length, 1}, in, rows, length);
      }
      const bool is_staged = out_step != 1 || (rows > 1 && lines.out_stride != count);
      auto* positions = is_staged ? positions_.reserve(rows * count) : static_cast<std::int64_t*>(out.data);
      rank_lines(elements, rows, length, count, positions);
      if (is_staged) move_plane(out, {positions, Type::i64, count, 1}, rows, count);
    }
  }

 private:
  static constexpr std::int64_t longest_counted = sizeof(Key) == 4 ? 48 : 24;

  void load(Key* keys, const void* elements, std::int64_t first, std::int64_t count) const {
    load_keys(keys, advance(elements, type_, first), type_, count, call_.largest);
  }

  /// The lines are adjacent, and so are their results.
  void rank_lines(const void* elements, std::int64_t rows, std::int64_t length, std::int64_t count,
                  std::int64_t* positions) {
    if (length > longest_counted) {
      for (std::int64_t row = 0; row < rows; ++row) {
        const void* const line = advance(elements, type_, row * length);
        const Keyed<Key>* best = count > length / 16 ? sorted(line, length) : best_of(line, length, count);
        std::int64_t* const out = positions + row * count;
        for_each_batch(count, [&](std::int64_t begin, std::int64_t end) {
          for (std::int64_t i = begin; i < end; ++i) out[i] = best[i].position;
        });
      }
      return;
    }
    Key keys[key_batch + 3];
    load(keys, elements, 0, rows * length);
    std::fill_n(keys + rows * length, 3, 0);
    std::int64_t all[longest_counted];
    for (std::int64_t row = 0; row < rows; ++row) {
      rank_by_counting(keys + row * length, static_cast<Key>(length), count < length ? all : positions + row * count);
      for (std::int64_t i = 0; count < length && i < count; ++i) positions[row * count + i] = all[i];
    }
  }

  template <class Visit>
  static void for_each_batch(std::int64_t count, const Visit& visit) {
    const int threads = threads_for(2 * static_cast<double>(count));
    const std::int64_t share = threads == 1 ? count : 16 * key_batch;
    parallel_for(threads, divide_up(count, share),
                 [&](std::int64_t part) { visit(part * share, std::min(count, (part + 1) * share)); });
  }

  void list_entries(Keyed<Key>* entries, const void* line, std::int64_t begin, std::int64_t end) const {
    Key keys[key_batch];
    for (std::int64_t first = begin; first < end; first += key_batch) {
      const std::int64_t count = std::min(key_batch, end - first);
      load(keys, line, first, count);
      for (std::int64_t i = 0; i < count; ++i) *entries++ = {keys[i], static_cast<Key>(first + i)};
    }
  }

  const Keyed<Key>* sorted(const void* line, std::int64_t length) {
    Keyed<Key>* const entries = entries_.reserve(2 * length);
    for_each_batch(length,
                   [&](std::int64_t begin, std::int64_t end) { list_entries(entries + begin, line, begin, end); });
    return sort_by_key(entries, entries + length, length);
  }

  /// Keeps the `count` best from `begin` up to `end` in a heap, whose root most blocks of keys do not beat.
  void fill_heap(Keyed<Key>* heap, std::int64_t count, const void* line, std::int64_t begin, std::int64_t end) const {
    list_entries(heap, line, begin, begin + count);
    std::make_heap(heap, heap + count, [](const auto& a, const auto& b) { return comes_before(a, b); });
    Key keys[key_batch];
    for (std::int64_t first = begin + count; first < end; first += key_batch) {
      const std::int64_t loaded = std::min(key_batch, end - first);
      load(keys, line, first, loaded);
      std::fill(keys + loaded, keys + round_up(loaded, key_block), heap->key);
      for (std::int64_t block = 0; block < loaded; block += key_block) {
        const Key worst = heap->key;
        Key better = 0;
#pragma omp simd reduction(| : better)
        for (std::int64_t i = 0; i < key_block; ++i) better |= (keys[block + i] < worst ? -1 : 0) & lane_bits[i];
        for (; better != 0; better &= better - 1) {
          const std::int64_t i = block + __builtin_ctzll(static_cast<std::uint64_t>(better));
          if (keys[i] < heap->key) replace_root(heap, count, {keys[i], static_cast<Key>(first + i)});
        }
      }
    }
  }

  /// Threads take parts of a long line, and the best of all are among the best of those.
  const Keyed<Key>* best_of(const void* line, std::int64_t length, std::int64_t count) {
    const int threads = threads_for(static_cast<double>(length));
    const std::int64_t parts = std::clamp<std::int64_t>(length / (256 * count), 1, threads);
    Keyed<Key>* const best = entries_.reserve(parts * count);
    parallel_for(threads, parts, [&](std::int64_t part) {
      fill_heap(best + part * count, count, line, length * part / parts, length * (part + 1) / parts);
    });
    std::sort(best, best + parts * count, [](const auto& a, const auto& b) { return comes_before(a, b); });
    return best;
  }

  static constexpr Key lane_bits[key_block] = {0x1,   0x2,   0x4,   0x8,   0x10,   0x20,   0x40,   0x80,
                                               0x100, 0x200, 0x400, 0x800, 0x1000, 0x2000, 0x4000, 0x8000};

  const TopK& call_;
  Type type_;
  Scratch<std::byte> elements_;
  Scratch<std::int64_t> positions_;
  Scratch<Keyed<Key>> entries_;
};

}  // namespace

void run(const TopK& call) {
  const std::int64_t length = call.domain.axes[call.axis].size;
  if (call.count == 0 || length == 0) return;
  const double elements = volume(call.domain, all_axes(call.domain));
  double cost = elements * (call.count > length / 16 ? 32 : 4);
  // A few long lines keep more threads busy if they are taken one after another.
  if (threads_for(static_cast<double>(length)) * static_cast<double>(length) > elements) cost = 0;
  if (size_of(call.in.type) <= 4 && length <= INT32_MAX)
    for_each_lines(call, cost, [&] { return Ranker<std::int32_t>(call); });
  else
    for_each_lines(call, cost, [&] { return Ranker<std::int64_t>(call); });
}

}  // namespace axial::detail::kernels::cpu
