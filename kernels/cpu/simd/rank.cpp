// Making keys, and comparing many of them without a branch.
#include "simd/rank.hpp"

#include "simd/target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/rank.cpp"
#include <hwy/foreach_target.h>

#include <limits>

#include "simd/common-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace axial::detail::kernels::cpu::HWY_NAMESPACE {
namespace {

template <class T>
constexpr std::int64_t infinity_bits = std::is_same_v<T, double>  ? 0x7FF0000000000000
                                       : std::is_same_v<T, float> ? 0x7F800000
                                       : std::is_same_v<T, Half>  ? 0x7C00
                                                                  : 0x7F80;

template <class Key, class T>
void load_keys_of(Key* keys, const void* elements, std::int64_t count, Key flip) {
  if constexpr (is_float(type_of<T>)) {
    using Bits = hwy::SignedFromSize<sizeof(T)>;
    constexpr auto not_a_number = static_cast<Key>(infinity_bits<T> + 1);
#pragma omp simd
    for (std::int64_t i = 0; i < count; ++i) {
      const Key bits = static_cast<const Bits*>(elements)[i];
      const Key magnitude = bits & std::numeric_limits<Bits>::max();
      const Key sign = bits < 0 ? -1 : 0;
      keys[i] = (magnitude >= not_a_number ? not_a_number : (magnitude ^ sign) - sign) ^ flip;
    }
  } else {
#pragma omp simd
    for (std::int64_t i = 0; i < count; ++i) keys[i] = static_cast<Key>(static_cast<const T*>(elements)[i]) ^ flip;
  }
}

template <class Key>
void load_keys(Key* keys, const void* elements, Type type, std::int64_t count, bool falls) {
  with_type(type, [&](auto element) {
    if constexpr (sizeof(element) <= sizeof(Key))
      load_keys_of<Key, decltype(element)>(keys, elements, count, falls ? -1 : 0);
  });
}

// A key's place is the number of those that come before it.
template <class Key>
void find_places(Key* places, Key* keys, const Key* lengths, std::int64_t longest) {
  const hn::CappedTag<Key, ranked_together> tag;
  for (std::int64_t line = 0; line < ranked_together; line += static_cast<std::int64_t>(hn::Lanes(tag))) {
    const auto key_at = [&](std::int64_t i) { return keys + line + i * ranked_together; };
    for (std::int64_t i = 0; i < longest; ++i) {
      const auto is_valid = hn::Lt(hn::Set(tag, static_cast<Key>(i)), hn::LoadU(tag, lengths + line));
      hn::StoreU(hn::IfThenElse(is_valid, hn::LoadU(tag, key_at(i)), hn::Set(tag, std::numeric_limits<Key>::max())),
                 tag, key_at(i));
    }
    for (std::int64_t i = 0; i < longest; ++i) {
      const auto key = hn::LoadU(tag, key_at(i));
      auto place = hn::Set(tag, static_cast<Key>(i));
      // A mask is -1 where it is true.
      for (std::int64_t other = 0; other < i; ++other)
        place = hn::Add(place, hn::VecFromMask(tag, hn::Lt(key, hn::LoadU(tag, key_at(other)))));
      for (std::int64_t other = i + 1; other < longest; ++other)
        place = hn::Sub(place, hn::VecFromMask(tag, hn::Lt(hn::LoadU(tag, key_at(other)), key)));
      hn::StoreU(place, tag, places + line + i * ranked_together);
    }
  }
}

// Of the least keys of some disjoint groups, the one in the place `count` will do.
template <class Key>
Key bound(const Key* keys, std::int64_t length, std::int64_t count) {
  constexpr std::int64_t most_groups = 64;
  const std::int64_t groups = std::min(round_up(2 * count, lanes<Key>), most_groups);
  if (count > groups || length < groups) return std::numeric_limits<Key>::max();
  Key least[most_groups];
  for (std::int64_t group = 0; group < groups; group += lanes<Key>) {
    Vec<Key> own = load(keys + group);
    for (std::int64_t i = group + groups; i + lanes<Key> <= length; i += groups) own = hn::Min(own, load(keys + i));
    store(least + group, own);
  }
  Key found = std::numeric_limits<Key>::min();
  for (std::int64_t i = 0; i < groups; ++i) {
    std::size_t below = 0;
    for (std::int64_t group = 0; group < groups; group += lanes<Key>)
      below += hn::CountTrue(Tag<Key>(), hn::Lt(load(least + group), splat(least[i])));
    found = std::max(found, static_cast<std::int64_t>(below) < count ? least[i] : found);
  }
  return found;
}

template <class Key>
std::int64_t list_within(std::int32_t* positions, const Key* keys, std::int64_t length, Key bound) {
  std::int32_t* next = positions;
  std::int64_t first = 0;
  for (; first + 64 <= length; first += 64) {
    std::uint64_t beyond = 0;
#pragma GCC unroll 8
    for (std::int64_t i = 0; i < 64; i += lanes<Key>) {
      std::uint8_t bits[8] = {};
      hn::StoreMaskBits(Tag<Key>(), hn::Lt(splat(bound), load(keys + first + i)), bits);
      beyond |= (std::uint64_t{bits[0]} | (lanes<Key> > 8 ? std::uint64_t{bits[1]} << 8 : 0)) << i;
    }
    for (std::uint64_t within = ~beyond; within != 0; within &= within - 1)
      *next++ = static_cast<std::int32_t>(first + __builtin_ctzll(within));
  }
  for (; first < length; ++first) {
    *next = static_cast<std::int32_t>(first);
    next += keys[first] <= bound ? 1 : 0;
  }
  return next - positions;
}

template <class Key>
constexpr RankLoops<Key> loops_of{&load_keys<Key>, &find_places<Key>, &bound<Key>, &list_within<Key>};

std::pair<RankLoops<std::int32_t>, RankLoops<std::int64_t>> loops() {
  return {loops_of<std::int32_t>, loops_of<std::int64_t>};
}

}  // namespace
}  // namespace axial::detail::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace axial::detail::kernels::cpu {

HWY_EXPORT(loops);

template <class Key>
const RankLoops<Key>& rank_loops() {
  return std::get<RankLoops<Key>>(AXIAL_CHOSEN(loops));
}
template const RankLoops<std::int32_t>& rank_loops();
template const RankLoops<std::int64_t>& rank_loops();

}  // namespace axial::detail::kernels::cpu
#endif
