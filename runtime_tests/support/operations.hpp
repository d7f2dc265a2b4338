// The rows of operations.inc as functions, in any space.
#pragma once

#include <axial/reflect.hpp>

#include "axes.hpp"

// After the axes.
#include "operands.hpp"

/// Views, so that every storage order has the same type.
template <class Space>
using OperandsIn =
    Operands<View<const float, Space, Batch, Time, Channel>, View<const Index<Channel>, Space, Batch, Time>>;

template <class Space, class Result>
struct Operation {
  const char* name;
  int needs;
  Result (*run)(const OperandsIn<Space>& in);
};

/// Each function gives `Read::of` the result of its row.
template <class Space, class Read>
std::vector<Operation<Space, typename Read::Result>> all_operations() {
#define OPERATION(name, needs, ...) \
  {#__VA_ARGS__, needs, [](const OperandsIn<Space>& in) { return Read::of(__VA_ARGS__); }},
  return {
#include "operations.inc"
  };
#undef OPERATION
}
