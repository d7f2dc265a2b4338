// Packs a matrix whose rows and columns are walks into dense working memory, and puts one back.
#pragma once

#include "numbering.hpp"

namespace axial::detail::kernels::cuda {

struct WalkedMatrix {
  void* data;
  Type type;
  const Walk& rows;
  const Walk& columns;

  WalkedMatrix transposed() const { return {data, type, columns, rows}; }
};

/// What happens to the sums of a product: the bias of their column, if it has data, and then the activation.
struct Finish {
  const void* bias = nullptr;
  Activation activation = Activation::none;

  bool changes() const { return bias || activation != Activation::none; }
};

/// The distance between packed rows, each of which starts at a multiple of 16 bytes.
inline std::int64_t pitch_of(std::int64_t columns, Type type) {
  return divide_up(columns * size_of(type), 16) * 16 / size_of(type);
}

/// The packed elements have the `type`: that of the matrix, or `float`.
void pack_rows(void* packed, Type type, const WalkedMatrix& matrix);

/// With a null `packed`, it finishes the matrix where it lies.
void unpack_rows(const WalkedMatrix& matrix, const void* packed, const Finish& finish);

}  // namespace axial::detail::kernels::cuda
