// What the cases of generate.py are written with. Every axis has a run-time size, and is named by a number.
#pragma once

#include <axial/nn.hpp>
#include <string>

using namespace axial;

template <int Number>
struct A : Dynamic {};
/// A time axis over `A<Number>`.
template <int Number>
struct Under : Ragged<A<Number>> {};

template <int Number, int N>
struct Taps : Static<N> {};

struct Array {
  std::vector<std::int64_t> sizes;
  std::vector<double> values;
};

using Arrays = std::vector<Array>;

template <class T, class... Axes, std::size_t... Place>
Tensor<T, Host, Axes...> tensor_of(const Array& array, std::index_sequence<Place...> /*places*/) {
  std::vector<T> values;
  for (const double value : array.values) values.push_back(T(static_cast<detail::Stored<T>>(value)));
  return from_values<T>(Shape<Axes...>{Size<Axes>{array.sizes[Place]}...}, values);
}

template <class T, class... Axes>
Tensor<T, Host, Axes...> in(const Array& array) {
  return tensor_of<T, Axes...>(array, std::index_sequence_for<Axes...>{});
}

template <class T, class... Axes>
Array out(const Tensor<T, Host, Axes...>& x) {
  Array array{{size<Axes>(x)...}, {}};
  for (const T value : to_vector(x)) {
    if constexpr (detail::is_index_v<T>)
      array.values.push_back(static_cast<double>(value.value));
    else
      array.values.push_back(static_cast<double>(value));
  }
  return array;
}

template <class T, class... Axes>
Array out(const View<T, Host, Axes...>& x) {
  return out(to<Host>(x));
}

/// The number `place` of an input.
inline std::int64_t at(const Array& array, std::size_t place = 0) {
  return static_cast<std::int64_t>(array.values[place]);
}

struct Case {
  const char* name;
  Arrays (*run)(const Arrays& inputs);
  /// The number of arrays, and for each its rank, sizes and values.
  const char* inputs;
  const char* outputs;
};

std::vector<Case> all_cases();
