// The rows of operations.inc, and the plain loops, for one storage order.
#pragma once

#include <string_view>

#include "inputs.hpp"
#include "plain_loops.hpp"

// After the axes.
#include "marks.hpp"

namespace sweep {

constexpr bool is_built(std::string_view row) {
  constexpr std::string_view rows = AXIAL_SWEEP_ROWS;
  return rows == ",," || rows.find(row) != std::string_view::npos;
}

template <class... Order>
Suite suite_for(const Sizes& sizes) {
  const auto inputs = std::make_shared<const Inputs<Order...>>(sizes);
  Suite suite;
  const auto add = [&](const std::string& name, auto work) {
    suite[name] = [inputs, work](Result* result) { work(*inputs, result); };
  };

#define WORK(...) [](const auto& in, Result* result) { deliver(__VA_ARGS__, result); }
#define OPERATION(name, needs, ...) \
  if constexpr (sizeof...(Order) > 0 && is_built("," #name ",")) add("Axial " #name, WORK(__VA_ARGS__));
#include "operations.inc"
#undef OPERATION
  add("operand x", WORK(in.x));
  add("operand y", WORK(in.y));
  add("operand ids", WORK(in.ids));
  add("operand scores", WORK(in.scores()));
  add("operand hidden", WORK(in.hidden()));
  add("operand gain", WORK(in.gain()));
  add("operand weight", WORK(in.weight()));
  add("operand taps", WORK(in.taps()));
  add("operand permutation", WORK(in.permutation()));
#undef WORK

  add_plain_loops(suite, inputs, sizes);
  return suite;
}

}  // namespace sweep
