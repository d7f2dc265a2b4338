// Many matrix products in few calls of cuBLAS.
#pragma once

#include <array>
#include <axial/backend/calls.hpp>
#include <cstddef>
#include <map>
#include <vector>

namespace axial::detail::kernels::cuda {

/// A batch of matrices with strides. It starts `offset` elements after `data`, or into the working memory if that is
/// null.
struct Panel {
  void* data;
  std::int64_t offset;
  std::int64_t batch_stride;
  std::int64_t row_stride;
  std::int64_t column_stride;

  Panel transposed() const { return {data, offset, batch_stride, column_stride, row_stride}; }
};

/// The leading dimension of a column-major matrix, or 0 if it is none.
std::int64_t lead_of(const Panel& panel, std::int64_t rows, std::int64_t columns);

/// Whether cuBLAS can take `panel` where it lies.
bool suits_blas(const Panel& panel, std::int64_t rows, std::int64_t columns);

class Products {
 public:
  explicit Products(Type type) : type_(type) {}

  /// Adds `count` products `c = a * b`, of `rows` by `depth` by `columns`, none of which is 0.
  void add(const Panel& c, const Panel& a, const Panel& b, std::int64_t count, std::int64_t rows, std::int64_t columns,
           std::int64_t depth);

  /// Whether there are many small ones that would each need a call, as their sizes differ or they are not aligned.
  bool needs_many_calls() const;

  void run(void* working_memory) const;

 private:
  /// What the products of one call share, in cuBLAS's column-major terms.
  struct Form {
    std::int64_t m, n, k;
    std::int64_t a_transposed, b_transposed;
    std::int64_t c_lead, a_lead, b_lead;

    std::array<std::int64_t, 8> key() const { return {m, n, k, a_transposed, b_transposed, c_lead, a_lead, b_lead}; }
    bool operator<(const Form& other) const { return key() < other.key(); }
  };

  /// Products whose matrices, `c`, `a` and `b`, are evenly spaced.
  struct Batch {
    std::array<Panel, 3> panels;
    std::int64_t count;

    /// Takes in a single product, if it is the next.
    bool extend(const Batch& next);
  };

  bool is_aligned(const std::vector<Batch>& batches) const;
  bool is_listed(const std::vector<Batch>& batches) const;
  void* address(const Panel& panel, std::int64_t matrix, void* working_memory) const;
  void run_strided(const Form& form, const Batch& batch, void* working_memory) const;
  void run_deep(const Form& form, const Batch& batch, void* working_memory) const;
  void run_listed(const Form& form, const std::vector<Batch>& batches, void* working_memory) const;

  Type type_;
  std::map<Form, std::vector<Batch>> batches_;
};

}  // namespace axial::detail::kernels::cuda
