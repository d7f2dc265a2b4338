// The containers in which a model may keep its parameters. Each item has a key, which is its part of a path.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace axial::detail {

enum class KeyKind : std::uint8_t {
  /// The positions of an array, whose type says how many.
  fixed,
  /// From 0 upwards.
  positions,
  /// The empty key, or none.
  optional,
  words,
  numbers,
};

using Keys = std::vector<std::string>;

/// `visit(f, x, others...)` calls `f(key, item, items of the others...)` for each item of `x`. Unless the keys are
/// fixed, `set_keys(x, keys)` leaves `x` with an item for each of those.
template <class X, class = void>
struct Holder {
  static constexpr bool exists = false;
  using Item = void;
};

template <class X, KeyKind Kind>
struct HolderOf {
  static constexpr bool exists = true;
  static constexpr KeyKind kind = Kind;
  using Item = X;
};

template <class X, KeyKind Kind>
struct ListHolder : HolderOf<X, Kind> {
  template <class F, class List, class... Others>
  static void visit(const F& f, List& list, Others&... others) {
    visit_from(f, list, std::begin(others)...);
  }

  template <class List>
  static void set_keys(List& list, const Keys& keys) {
    list.resize(keys.size());
  }

 private:
  template <class F, class List, class... Iterators>
  static void visit_from(const F& f, List& list, [[maybe_unused]] Iterators... others) {
    std::size_t position = 0;
    for (auto& item : list) f(std::to_string(position++), item, *others++...);
  }
};

template <class X, std::size_t N>
struct Holder<X[N]> : ListHolder<X, KeyKind::fixed> {};
template <class X, std::size_t N>
struct Holder<std::array<X, N>> : ListHolder<X, KeyKind::fixed> {};

/// `std::vector`, `std::deque` and `std::list`, without their headers.
template <template <class...> class List, class X, class Allocator>
struct Holder<List<X, Allocator>,
              std::void_t<typename Allocator::value_type, typename List<X, Allocator>::allocator_type,
                          decltype(&List<X, Allocator>::pop_back)>> : ListHolder<X, KeyKind::positions> {};

template <class X>
struct OptionalHolder : HolderOf<X, KeyKind::optional> {
  template <class F, class Optional, class... Others>
  static void visit(const F& f, Optional& x, Others&... others) {
    if (x) f(std::string(), *x, *others...);
  }

  template <class Optional>
  static void set_keys(Optional& x, const Keys& keys) {
    if (keys.empty())
      x.reset();
    else if constexpr (std::is_same_v<Optional, std::optional<X>>)
      x.emplace();
    else
      x = std::make_unique<X>();
  }
};

template <class X>
struct Holder<std::optional<X>> : OptionalHolder<X> {};
// What a pointer to const points to is not the model's own.
template <class X>
struct Holder<std::unique_ptr<X>, std::enable_if_t<!std::is_const_v<X>>> : OptionalHolder<X> {};
template <class X>
struct Holder<std::shared_ptr<X>, std::enable_if_t<!std::is_const_v<X>>> : OptionalHolder<X> {};

template <class Key, class X>
struct MapHolder : HolderOf<X, std::is_integral_v<Key> ? KeyKind::numbers : KeyKind::words> {
  template <class F, class Map, class... Others>
  static void visit(const F& f, Map& map, Others&... others) {
    for (auto& entry : map) {
      if constexpr (std::is_integral_v<Key>)
        f(std::to_string(entry.first), entry.second, others.at(entry.first)...);
      else
        f(entry.first, entry.second, others.at(entry.first)...);
    }
  }

  template <class Map>
  static void set_keys(Map& map, const Keys& keys) {
    map.clear();
    for (const std::string& key : keys) {
      if constexpr (std::is_integral_v<Key>)
        map.try_emplace(
            static_cast<Key>(std::is_signed_v<Key> ? static_cast<std::uint64_t>(std::stoll(key)) : std::stoull(key)));
      else
        map.try_emplace(key);
    }
  }
};

/// The `mapped_type` comes first, so that no other class's `at` is looked at.
template <class Map, class = typename Map::mapped_type, class Key = typename Map::key_type,
          class = decltype(std::declval<Map&>().at(std::declval<const Key&>()))>
using IfNamingMap = std::enable_if_t<std::is_integral_v<Key> || std::is_same_v<Key, std::string>>;

/// `std::map` and `std::unordered_map`.
template <template <class...> class Map, class Key, class X, class Order, class Next, class... More>
struct Holder<Map<Key, X, Order, Next, More...>, IfNamingMap<Map<Key, X, Order, Next, More...>>> : MapHolder<Key, X> {};

template <class X>
Keys keys_of(const X& holder) {
  Keys keys;
  Holder<X>::visit([&](const std::string& key, const auto& /*item*/) { keys.push_back(key); }, holder);
  return keys;
}

}  // namespace axial::detail
