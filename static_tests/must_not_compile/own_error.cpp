// An operation of one's own raises an error of its own.
// shows: NoGate Heads Batch Time Hidden
// says: axial: the gate has an axis that the input lacks. Pass a gate over the input's axes.
#include <axial/custom.hpp>

#include "axes.hpp"

AXIAL_DEFINE_ERROR(NoGate,  // clangd points here
                   "the gate has an axis that the input lacks. Pass a gate over the input's axes.");

template <class X, class Gate, class Bias>
auto gated(const X& x, const Gate& gate, const Bias& bias) {
  using S = custom::ShapeOf<X>;
  using G = custom::ShapeOf<Gate>;
  using Rule = custom::FirstError<S, G, custom::Require<!is_error_v<rules::Assign<S, G>>, NoGate<G, S>>, S>;
  if constexpr (is_error_v<Rule>)
    return custom::reject<Rule>("gated", x, gate, bias);
  else
    return x * sigmoid(gate) + bias;
}

void example(const Data<Batch, Time, Hidden>& x, const Data<Batch, Time, Heads>& heads, const Data<Hidden>& bias) {
#ifndef FIXED
  const auto y = gated(x, heads, bias);  // mistake
#else
  const auto y = gated(x, mean<Heads>(heads), bias);
#endif
  mean<Time>(gated(y, y, bias));
}
