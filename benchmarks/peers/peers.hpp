// What the C++ peers are asked to do. Each is optional, is built for this processor, and registers itself.
#pragma once

#include <cstdint>

#include "../compare.hpp"

namespace bench {

/// `[outer, first, second, inner]` becomes `[outer, second, first, inner]`.
struct Swap {
  std::int64_t outer, first, second, inner;
  float* in;
  float* out;
};

/// Work along each row: `relu(x * gain + bias)`, a layer norm with an epsilon of 1e-5, or a softmax.
struct Rows {
  enum Kind : std::uint8_t { chain, layer_norm, softmax } kind;
  std::int64_t rows, columns;
  float* in;
  float* gain;
  float* bias;
  float* out;
};

/// `c = a * b`, row-major. If `b` is a weight, a peer may prepare it, or take it as `transposed`; else that is null.
struct Product {
  std::int64_t m, k, n;
  float* a;
  float* b;
  float* transposed;
  float* c;
};

/// The sum of two matrices, into a new one.
struct Sum {
  std::int64_t rows, columns;
  float* a;
  float* b;
  /// For the check, by a run that is not timed.
  float* out;
};

/// Each gives a side for every way to do a `Job` with so many threads.
template <class Job>
std::vector<std::vector<Side> (*)(const Job&, int threads)>& peers() {
  static std::vector<std::vector<Side> (*)(const Job&, int)> all;
  return all;
}

template <class... Jobs>
bool enlist(std::vector<Side> (*... ways)(const Jobs&, int)) {
  (peers<Jobs>().push_back(ways), ...);
  return true;
}

}  // namespace bench
