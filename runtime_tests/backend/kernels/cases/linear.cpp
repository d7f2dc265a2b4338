// A weight is packed, multiplied by, and unpacked again. The axes are a and b for the rows, c for the inputs and d for
// the outputs.
#include <cmath>

#include "../table.hpp"

namespace suite {
namespace {

struct NamedActivation {
  const char* name;
  Activation kind;
  Number (*value)(Number x);
};

constexpr NamedActivation activations[] = {
    {"none", Activation::none, [](Number x) { return x; }},
    {"relu", Activation::relu, [](Number x) { return std::fmax(x, 0.0L); }},
    {"gelu", Activation::gelu, [](Number x) { return x * (1 + std::erf(x / std::sqrt(2.0L))) / 2; }},
    {"gelu_tanh", Activation::gelu_tanh,
     [](Number x) { return x * (1 + std::tanh(std::sqrt(2 / std::acos(-1.0L)) * (x + 0.044715L * x * x * x))) / 2; }},
    {"silu", Activation::silu, [](Number x) { return x / (1 + std::exp(-x)); }},
    {"sigmoid", Activation::sigmoid, [](Number x) { return 1 / (1 + std::exp(-x)); }},
    {"tanh", Activation::tanh, [](Number x) { return std::tanh(x); }}};

struct Layer {
  const Element& element;
  /// The type in which the weight and the bias are given.
  const Element& given;
  const NamedActivation& activation;
  bool has_bias;
  Values values = any_value;
};

/// `array` over the domain (inputs, outputs).
Operand as_matrix(const Array& array) {
  Operand operand = array.operand();
  operand.strides[0] = std::exchange(operand.strides[2], 0);
  operand.strides[1] = std::exchange(operand.strides[3], 0);
  return operand;
}

void check_layer(Trial& trial, const Layer& layer, const Geometry& is) {
  const Element& element = layer.element;
  const Array in = trial.input("in", element, is.grid, is.in);
  const Array weight = trial.input("weight", layer.given, is.grid, is.other, layer.values);
  const Array bias = trial.input("bias", layer.given, is.grid, "d*");
  const Array out = trial.output("out", element, is.grid, is.out);
  const Array weight_again = trial.output("unpacked weight", element, is.grid, "cd");
  const Array bias_again = trial.output("unpacked bias", element, is.grid, "d");

  const Grid matrix{is.grid.size(2), is.grid.size(3)};
  const Weight packed = trial.run(
      PackWeight{matrix.domain(), as_matrix(weight), layer.has_bias ? as_matrix(bias) : Operand{}, element.type});
  Domain rows = is.grid.domain();
  rows.rank = 3;
  trial.run(Linear{rows, 2, layer.activation.kind, packed.get(), out.operand(), in.operand()});
  trial.run(UnpackWeight{matrix.domain(), packed.get(), as_matrix(weight_again), as_matrix(bias_again)});

  const bool rounds = trial.driver().rounds_between_steps() && layer.activation.kind != Activation::none;
  const Number epsilon = element.computed().epsilon;
  for (const Point& point : out.grid) {
    Number sum = layer.has_bias ? bias(point) : 0;
    Number magnitude = std::fabs(sum);
    for (Point term = point; term.at[2] < matrix.size(0); ++term.at[2]) {
      const Number product = in(term)*weight(term);
      sum += product;
      magnitude += product < 0 ? -product : product;
    }
    out.expect(point, layer.activation.value(sum),
               4 * epsilon * (magnitude + 1) + (rounds ? element.epsilon * std::fabs(sum) : 0));
  }
  out.allow_rest();
  for (const Point& point : weight_again.grid) weight_again.expect(point, weight(point));
  for (const Point& point : bias_again.grid) {
    if (layer.has_bias) bias_again.expect(point, bias(point));
  }
}

void add_layer(Table& table, const Layer& layer, const Geometry& is) {
  std::string variant = layer.activation.name + std::string(layer.has_bias ? " with bias" : "");
  if (&layer.given != &layer.element) variant += std::string(" from ") + name_of(layer.given.type);
  table.add("Linear", layer.element, variant, is, [layer, is](Trial& trial) { check_layer(trial, layer, is); });
}

}  // namespace

void add_layers(Table& table) {
  const Geometry geometries[] = {{{1, 0, 4, 3}, "abd", "abc", "cd"},
                                 {{1, 2, 3, 0}, "abd", "abc", "cd"},
                                 {{1, 1, 1, 1}, "abd", "abc", "cd"},
                                 {{1, 1, 40, 19}, "abd", "abc", "dc"},
                                 {{2, 7, 8, 16}, "abd", "abc", "cd"},
                                 {{2, 3, 5, 70}, "abd", "cBa*", "dC+"},
                                 {Grid{3, 20, 5, 9}.ragged('b', {20, 0, 3}), "abd", "abc+", "cd"}};
  const NamedActivation& none = activations[0];
  for (const Element& element : elements()) {
    if (!element.is_float) continue;
    for (const Element& given : elements()) {
      if (&given != &element && !(is_single(element) && is_short_float(given.type))) continue;
      for (const Geometry& is : geometries) {
        for (const bool has_bias : {false, true}) add_layer(table, {element, given, none, has_bias}, is);
      }
    }
    for (const NamedActivation& activation : activations) {
      add_layer(table, {element, element, activation, true}, {{1, 2, 0, 11}, "abd", "abc", "cd"});
      add_layer(table, {element, element, activation, false}, {{1, 2, 8, 11}, "abd", "abc", "cd"});
      add_layer(table, {element, element, activation, true}, {{1, 18, 4, 16}, "abd", "abc", "dc"});
    }
    // Many short rows share the lanes of a vector.
    add_layer(table, {element, element, activations[1], true}, {{1, 67, 3, 2}, "abd", "abc", "cd"});
    if (!is_single(element)) continue;
    // The panels of a large weight pass several tiles of rows one by one.
    add_layer(table, {element, element_of(Type::bf16), activations[1], true}, {{1, 7, 250, 133}, "abd", "abc", "cd"});
    // The host packs this depth in two blocks, and keeps the large weight in 16 bits only if that loses nothing.
    add_layer(table, {element, element, activations[1], true}, {{1, 1, 520, 127}, "abd", "abc", "cd"});
    add_layer(table, {element, element, none, false, small_value}, {{1, 1, 127, 520}, "abd", "abc", "dc"});
  }
}

}  // namespace suite
