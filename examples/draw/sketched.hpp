// Moves the code that follows this header to the space `Sketch`, where a shape mistake is a red node and no error.
#pragma once

#include <axial/graph.hpp>
#include <axial/nn.hpp>

namespace axial {

/// For what is made in the space of its argument, such as `iota<A>(shape)` and `sequence_mask<A>(shape)`.
template <class... Axes>
struct detail::Traits<Shape<Axes...>> {
  using Element = float;
  using Space = Sketch;
};

// These overloads are more specialised than the library's, so they take each call that names no space.
template <class T = float, template <class...> class S, class... Parts>
auto zeros(const S<Parts...>& shape) {
  return axial::zeros<T, Sketch>(shape);
}
template <class T = float, template <class...> class S, class... Parts>
auto ones(const S<Parts...>& shape) {
  return axial::ones<T, Sketch>(shape);
}
template <class T = float, template <class...> class S, class... Parts, class Value>
auto full(const S<Parts...>& shape, Value value) {
  return axial::full<T, Sketch>(shape, value);
}
template <class T = float, template <class...> class S, class... Parts>
auto random_normal(const S<Parts...>& shape, std::uint64_t seed) {
  return axial::random_normal<T, Sketch>(shape, seed);
}
template <class T = float, template <class...> class S, class... Parts>
auto random_uniform(const S<Parts...>& shape, std::uint64_t seed, double low = 0, double high = 1) {
  return axial::random_uniform<T, Sketch>(shape, seed, low, high);
}
template <class T = float, template <class...> class S, class... Parts>
auto placeholder(std::string_view name, const S<Parts...>& shape) {
  return axial::placeholder<T, Sketch>(name, shape);
}
template <class T = float, template <class...> class S, class... Parts>
auto parameter(std::string_view name, const S<Parts...>& shape) {
  return axial::parameter<T, Sketch>(name, shape);
}

template <class T = float, class Space = Sketch, class S>
auto sketched_values(const S& shape,
                     std::initializer_list<typename detail::mp_identity<detail::Literal<T>>::type> values) {
  return axial::from_values<T, Space>(shape, values);
}
template <class T = float, class Space = Sketch, class S, class Value>
auto sketched_values(const S& shape, const std::vector<Value>& values) {
  return axial::from_values<T, Space>(shape, values);
}

template <class... Axes>
using SketchedData = Tensor<float, Sketch, Axes...>;
template <class A, class... Axes>
using SketchedLabels = Tensor<Index<A>, Sketch, Axes...>;

namespace nn {

template <class In, class Out, class T = float, class Space = Sketch>
using SketchedLinear = Linear<In, Out, T, Space>;
template <class In, class Hidden, class T = float, class Space = Sketch>
using SketchedRnn = Rnn<In, Hidden, T, Space>;
template <class In, class Hidden, class T = float, class Space = Sketch>
using SketchedReluRnn = ReluRnn<In, Hidden, T, Space>;
template <class In, class Hidden, class T = float, class Space = Sketch>
using SketchedGru = Gru<In, Hidden, T, Space>;
template <class In, class Hidden, class T = float, class Space = Sketch>
using SketchedLstm = Lstm<In, Hidden, T, Space>;

}  // namespace nn
}  // namespace axial

// A type cannot be overloaded, and an overload for a list in braces would be ambiguous.
#define from_values sketched_values
#define Host Sketch
#define Trace Sketch
#define Data SketchedData
#define Labels SketchedLabels
#define Linear SketchedLinear
#define Rnn SketchedRnn
#define ReluRnn SketchedReluRnn
#define Gru SketchedGru
#define Lstm SketchedLstm
