#pragma once

#include <algorithm>
#include <axial/backend/host/kernels.hpp>

namespace axial::detail::kernels::cpu {

/// What is done to the product while it is still in the cache.
template <class T>
struct Epilogue {
  const T* bias = nullptr;
  RowFunction activation = nullptr;
};

/// Null for no activation. `T` is `float` or `double`.
template <class T>
RowFunction activation_function(Activation activation);

/// Applies `activation` to `count` contiguous elements.
template <class T>
void activate(RowFunction activation, T* row, std::int64_t count) {
  const std::int64_t whole = count / row_step * row_step;
  const RowInput input{row, -1};
  activation(row, &input, whole);
  if (whole == count) return;
  T rest[row_step] = {};
  std::copy(row + whole, row + count, rest);
  const RowInput rest_input{rest, -1};
  activation(rest, &rest_input, row_step);
  std::copy_n(rest, count - whole, row + whole);
}

}  // namespace axial::detail::kernels::cpu
