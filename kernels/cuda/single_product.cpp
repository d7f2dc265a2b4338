#include "single_product.hpp"

#include <cstdlib>

#include "epilogue.hpp"

namespace axial::detail::kernels::cuda {
namespace {

/// A matrix as cuBLAS can take it.
class Placed {
 public:
  Placed(const WalkedMatrix& matrix, bool may_stay) : matrix_(matrix) {
    const Walk& rows = matrix.rows;
    const Walk& columns = matrix.columns;
    panel_ = {matrix.data, 0, 0, rows.even_stride().value_or(0), columns.even_stride().value_or(0)};
    if (may_stay && rows.even_stride() && columns.even_stride() && suits_blas(panel_, rows.count, columns.count))
      return;
    // The side that is innermost in memory stays so.
    is_transposed_ = rows.count > 1 && columns.count > 1 && std::abs(rows.strides[0]) < std::abs(columns.strides[0]);
    const std::int64_t pitch = pitch_of(stored().columns.count, matrix.type);
    packed_ = Buffer(static_cast<std::size_t>(stored().rows.count * pitch * size_of(matrix.type)));
    panel_ = {packed_.data(), 0, 0, is_transposed_ ? 1 : pitch, is_transposed_ ? pitch : 1};
  }

  const Panel& panel() const { return panel_; }

  void fill() const {
    if (packed_.data()) pack_rows(packed_.data(), matrix_.type, stored());
  }

  void fill_with_zeros() const { clear(packed_.data(), packed_.size()); }

  void put_back(const Finish& finish) const {
    if (packed_.data() || finish.changes()) unpack_rows(stored(), packed_.data(), finish);
  }

 private:
  WalkedMatrix stored() const { return is_transposed_ ? matrix_.transposed() : matrix_; }

  const WalkedMatrix& matrix_;
  bool is_transposed_ = false;
  Buffer packed_;
  Panel panel_{};
};

}  // namespace

void multiply_walked(const WalkedMatrix& c, const WalkedMatrix& a, const WalkedMatrix& b, Finish finish) {
  const std::int64_t depth = a.columns.count;
  if (c.rows.count == 0 || c.columns.count == 0) return;
  const Placed result(c, depth > 0);
  if (depth == 0) {
    result.fill_with_zeros();
    return result.put_back(finish);
  }
  const Placed left(a, true);
  const Placed right(b, true);
  left.fill();
  right.fill();
  Gemm gemm{};
  gemm.type = c.type;
  gemm.c = result.panel();
  gemm.a = left.panel();
  gemm.b = right.panel();
  gemm.rows = c.rows.count;
  gemm.columns = c.columns.count;
  gemm.depth = depth;
  if (multiply_few_rows(gemm, finish)) {
    finish = {};
  } else if (!multiply_with_epilogue(gemm, finish)) {
    Products products(c.type);
    products.add(gemm.c, gemm.a, gemm.b, 1, gemm.rows, gemm.columns, depth);
    products.run(nullptr);
  }
  result.put_back(finish);
}

}  // namespace axial::detail::kernels::cuda
