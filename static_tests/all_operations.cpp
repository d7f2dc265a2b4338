// Instantiates every operation, for check_headers.py to try its compilers and warnings on.
#include "../runtime_tests/support/operations.hpp"

struct CountElements {
  using Result = std::size_t;

  template <class X>
  static Result of(const X& x) {
    return to_vector(x).size();
  }
};

auto instantiate() { return all_operations<Host, CountElements>(); }
