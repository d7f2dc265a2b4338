#include "element.hpp"

#include <algorithm>
#include <boost/mp11/algorithm.hpp>
#include <cmath>
#include <stdexcept>

namespace suite {
namespace {

template <class T>
Number load_as(const void* at) {
  // A byte that is neither 0 nor 1 then shows as a wrong value.
  using Read = std::conditional_t<std::is_same_v<T, bool>, unsigned char, T>;
  return static_cast<Number>(static_cast<Computed<Read>>(*static_cast<const Read*>(at)));
}

template <class T>
void store_as(void* at, Number value) {
  *static_cast<T*>(at) = static_cast<T>(value);
}

template <class T>
Element describe() {
  Element element{};
  element.type = type_of<T>;
  element.size = sizeof(T);
  element.is_float = is_float(type_of<T>);
  element.is_bool = std::is_same_v<T, bool>;
  element.load = load_as<T>;
  element.store = store_as<T>;
  if constexpr (std::is_integral_v<T>) {
    element.lowest = std::numeric_limits<T>::lowest();
    element.highest = std::numeric_limits<T>::max();
  } else {
    // The 16-bit floats have no `numeric_limits`, so the format is found from the values that it keeps.
    const auto keeps = [](Number value) { return static_cast<Computed<T>>(static_cast<T>(value)) == value; };
    Number power = element.epsilon = element.tiniest = 1;
    while (keeps(1 + element.epsilon / 2)) element.epsilon /= 2;
    while (keeps(element.tiniest / 2)) element.tiniest /= 2;
    while (keeps(power * 2)) power *= 2;
    element.highest = power * (2 - element.epsilon);
    element.lowest = -element.highest;
  }
  return element;
}

}  // namespace

const std::vector<Element>& elements() {
  static const std::vector<Element> all = [] {
    std::vector<Element> list;
    boost::mp11::mp_for_each<ElementTypes>([&](auto zero) { list.push_back(describe<decltype(zero)>()); });
    return list;
  }();
  return all;
}

const Element& element_of(Type type) {
  for (const Element& element : elements()) {
    if (element.type == type) return element;
  }
  throw std::logic_error("a type is missing from ElementTypes");
}

const Element& Element::computed() const { return element_of(computed_as(type)); }

Number Element::rounded(Number value) const {
  if (!is_float || value == 0 || !std::isfinite(value)) return value;
  const Number step = std::max(std::ldexp(epsilon, std::ilogb(value)), tiniest);
  const Number nearest = std::rint(value / step) * step;
  return std::fabs(nearest) > highest ? value * infinity : nearest;
}

Number Element::wrapped(std::uint64_t bits) const {
  const auto value = static_cast<Number>(bits & ~std::uint64_t{0} >> (64 - 8 * size));
  return value > highest ? value - (highest - lowest + 1) : value;
}

Number Element::sum(Number a, Number b) const { return is_float ? a + b : wrapped(bits_of(a) + bits_of(b)); }

Number Element::product(Number a, Number b) const { return is_float ? a * b : wrapped(bits_of(a) * bits_of(b)); }

std::uint64_t bits_of(Number whole) {
  return whole < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(whole)) : static_cast<std::uint64_t>(whole);
}

Number any_value(const Element& element, std::uint64_t random) {
  if (element.is_float) return static_cast<Number>(random) * 0x1p-62L - 2;
  return element.is_bool ? static_cast<Number>(random & 1) : element.wrapped(random);
}

Number small_value(const Element& element, std::uint64_t random) {
  if (element.lowest < 0) return static_cast<Number>(random % 7) - 3;
  return static_cast<Number>(random % (element.is_bool ? 2 : 4));
}

}  // namespace suite
