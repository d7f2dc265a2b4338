#include "radix_sort.hpp"

#include "memory.hpp"
#include "threads.hpp"

namespace axial::detail::kernels::cpu {
namespace {

int bit_width(std::uint64_t value) { return value == 0 ? 0 : 64 - __builtin_clzll(value); }

}  // namespace

// A radix sort, from the lowest digit up, of only those bits in which the keys differ.
template <class Key>
Keyed<Key>* sort_by_key(Keyed<Key>* entries, Keyed<Key>* spare, std::int64_t count) {
  using Bits = std::make_unsigned_t<Key>;
  if (count < 2) return entries;
  const int threads = threads_for(4 * static_cast<double>(count));
  const std::int64_t share = divide_up(count, threads);
  const auto for_each_share = [&](const auto& visit) {
    parallel_for(threads, threads, [&](std::int64_t part) {
      visit(part, std::min(count, part * share), std::min(count, (part + 1) * share));
    });
  };

  struct Spread {
    Key least;
    Key most;
    Bits differing;
  };
  const Spread none{entries[0].key, entries[0].key, 0};
  SmallVector<Spread> spreads(static_cast<std::size_t>(threads));
  const auto joined = [](const Spread& a, const Spread& b) {
    return Spread{std::min(a.least, b.least), std::max(a.most, b.most), a.differing | b.differing};
  };
  for_each_share([&](std::int64_t part, std::int64_t begin, std::int64_t end) {
    Spread own = none;
    for (std::int64_t i = begin; i < end; ++i)
      own = joined(own, {entries[i].key, entries[i].key, static_cast<Bits>(entries[i].key ^ none.least)});
    spreads.data()[part] = own;
  });
  Spread spread = none;
  for (const Spread& own : spreads) spread = joined(spread, own);
  if (spread.differing == 0) return entries;

  const auto least = static_cast<Bits>(spread.least);
  const int lowest = __builtin_ctzll(spread.differing);
  const int highest = bit_width(static_cast<Bits>(spread.most) - least);
  // More buckets than entries would cost more than another pass.
  const int widest = std::clamp(bit_width(static_cast<std::uint64_t>(count)) - 1, 6, 11);
  const auto width = static_cast<int>(divide_up(highest - lowest, divide_up(highest - lowest, widest)));
  const std::int64_t buckets = std::int64_t{1} << width;
  const Scratch<Key> starts(threads * buckets);
  for (int shift = lowest; shift < highest; shift += width) {
    const auto digit_of = [least, shift, mask = static_cast<Bits>(buckets - 1)](Key key) {
      return ((static_cast<Bits>(key) - least) >> shift) & mask;
    };
    for_each_share([&](std::int64_t part, std::int64_t begin, std::int64_t end) {
      Key* const own = &starts[part * buckets];
      const auto digit = digit_of;
      std::fill_n(own, buckets, 0);
      for (const Keyed<Key>*entry = entries + begin, *last = entries + end; entry != last; ++entry)
        ++own[digit(entry->key)];
    });
    Key start = 0;
    if (threads == 1) {
      for (std::int64_t bucket = 0; bucket < buckets; ++bucket) start += std::exchange(starts[bucket], start);
    } else {
      for (std::int64_t bucket = 0; bucket < buckets; ++bucket) {
        for (int part = 0; part < threads; ++part) start += std::exchange(starts[part * buckets + bucket], start);
      }
    }
    for_each_share([&](std::int64_t part, std::int64_t begin, std::int64_t end) {
      Key* const own = &starts[part * buckets];
      Keyed<Key>* const to = spare;
      const auto digit = digit_of;
      for (const Keyed<Key>*entry = entries + begin, *last = entries + end; entry != last; ++entry) {
        const Keyed<Key> moved = *entry;
        to[own[digit(moved.key)]++] = moved;
      }
    });
    std::swap(entries, spare);
  }
  return entries;
}

template Keyed<std::int32_t>* sort_by_key(Keyed<std::int32_t>*, Keyed<std::int32_t>*, std::int64_t);
template Keyed<std::int64_t>* sort_by_key(Keyed<std::int64_t>*, Keyed<std::int64_t>*, std::int64_t);

}  // namespace axial::detail::kernels::cpu
