// The results of the rows of operations.inc as tables of the reference.
#pragma once

#include "operations.hpp"
#include "reference.hpp"

struct AsTable {
  using Result = reference::Table;

  template <class X>
  static Result of(const X& x) {
    if constexpr (std::is_same_v<space_t<X>, Host>)
      return table(x);
    else
      return table(to<Host>(x));
  }
};

/// `all_operations<Host, AsTable>()`, which is compiled once for all programs that compare with it.
const std::vector<Operation<Host, reference::Table>>& host_operations();
