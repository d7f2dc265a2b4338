// Runs one function in both spaces. The `Host` results are themselves tested against the reference.
#pragma once

#include <axial/cuda.cuh>
#include <axial/nn.hpp>

#include "support/reference.hpp"

/// Where the elements differ, or nothing.
inline std::string first_difference(const reference::Values& found, const reference::Values& expected,
                                    double tolerance) {
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (reference::is_close(found[i], expected[i], tolerance)) continue;
    return "element " + std::to_string(i) + " is " + std::to_string(found[i]) + ", not " + std::to_string(expected[i]);
  }
  return "";
}

template <class T>
reference::Values numbers_of(const std::vector<T>& values) {
  reference::Values numbers;
  numbers.reserve(values.size());
  for (const T value : values) numbers.push_back(reference::number(value));
  return numbers;
}

template <class T>
inline constexpr double tolerance_of = std::is_same_v<T, BFloat16> ? 2e-2
                                       : std::is_same_v<T, Half>   ? 3e-3
                                       : std::is_same_v<T, float>  ? 2e-5
                                       : std::is_same_v<T, double> ? 1e-12
                                                                   : 0;

/// How `function` of the tensors `xs...` differs on the `Cuda` space, or nothing.
template <class Function, class... Xs>
std::string difference(Function function, const Xs&... xs) {
  const auto expected = function(xs...);
  const auto found = function(to<Cuda>(xs)...);
  static_assert(std::is_same_v<space_t<decltype(found)>, Cuda> &&
                std::is_same_v<element_t<decltype(found)>, element_t<decltype(expected)>>);
  if (found.shape() != expected.shape()) return to_string(found.shape()) + ", not " + to_string(expected.shape());
  return first_difference(numbers_of(to_vector(found)), numbers_of(to_vector(expected)),
                          tolerance_of<element_t<decltype(found)>>);
}

#define OF_A(...) [](const auto& a) { return __VA_ARGS__; }
#define OF_AB(...) [](const auto& a, const auto& b) { return __VA_ARGS__; }
#define OF_ABC(...) [](const auto& a, const auto& b, const auto& c) { return __VA_ARGS__; }
#define CHECK_SAME(...) CHECK(difference(__VA_ARGS__) == "")

/// A view as a tensor, in its own space.
template <class X>
auto dense(const X& x) {
  return to<space_t<X>>(x);
}

template <class T = float>
Tensor<T, Host, Batch, Time, Channel> frames(const Ints& sequence_lengths, std::int64_t channels,
                                             std::uint64_t seed = 1) {
  return sample<T>(Shape<Batch, Time, Channel>{batch_of(sequence_lengths), Size<Channel>{channels}}, seed);
}

/// Whole numbers of any type, which differ from their neighbours.
template <class T, class S>
auto counted(const S& shape) {
  auto x = zeros<T>(shape);
  for (std::int64_t i = 0; i < detail::element_count(shape); ++i) x.data()[i] = static_cast<T>(i * 7 % 251);
  return x;
}
