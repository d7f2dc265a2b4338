#include "blas.hpp"

#include <cublas_v2.h>

#include <algorithm>

#include "arithmetic.hpp"
#include "handles.hpp"
#include "thin_products.hpp"

namespace axial::detail::kernels::cuda {
namespace {

/// Some versions of cuBLAS put the batch into a dimension of the grid that ends at 65,535.
constexpr std::int64_t most_matrices = 32768;

/// Up to this many calls are not worth staging for, nor are those of this many multiplications each.
constexpr std::size_t few_calls = 16;
constexpr double long_call = 5e9;

/// During a capture, cuBLAS would otherwise put allocations into the graph.
constexpr std::size_t captured_workspace = std::size_t{32} << 20;

/// A handle that works in the thread's stream.
class Blas {
 public:
  Blas() : handle_(make_blas_handle) {
    // Otherwise, the parts of a 16-bit product may be added in 16 bits.
    check_blas(cublasSetMathMode(get(), CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION), "cublasSetMathMode");
    check_blas(cublasSetStream(get(), target().stream), "cublasSetStream");
    if (!is_capturing()) return;
    workspace_ = Buffer(captured_workspace);
    check_blas(cublasSetWorkspace(get(), workspace_.data(), captured_workspace), "cublasSetWorkspace");
  }

  cublasHandle_t get() const { return handle_.get(); }

 private:
  Borrowed<cublasHandle_t> handle_;
  Buffer workspace_;
};

cublasOperation_t operation(std::int64_t transposed) { return transposed != 0 ? CUBLAS_OP_T : CUBLAS_OP_N; }

}  // namespace

std::int64_t lead_of(const Panel& panel, std::int64_t rows, std::int64_t columns) {
  if (rows > 1 && panel.row_stride != 1) return 0;
  if (columns == 1) return rows;
  return panel.column_stride >= rows ? panel.column_stride : 0;
}

bool suits_blas(const Panel& panel, std::int64_t rows, std::int64_t columns) {
  return panel.batch_stride >= 0 &&
         (lead_of(panel, rows, columns) > 0 || lead_of(panel.transposed(), columns, rows) > 0);
}

bool Products::Batch::extend(const Batch& next) {
  if (next.count > 1) return false;
  std::array<Panel, 3> extended = panels;
  for (std::size_t i = 0; i < 3; ++i) {
    const std::int64_t distance = next.panels[i].offset - panels[i].offset;
    if (count == 1) extended[i].batch_stride = distance;
    if (next.panels[i].data != panels[i].data || distance < 0 || distance != count * extended[i].batch_stride)
      return false;
  }
  panels = extended;
  ++count;
  return true;
}

void Products::add(const Panel& c, const Panel& a, const Panel& b, std::int64_t count, std::int64_t rows,
                   std::int64_t columns, std::int64_t depth) {
  if (lead_of(c, rows, columns) == 0)
    return add(c.transposed(), b.transposed(), a.transposed(), count, columns, rows, depth);
  const std::int64_t a_lead = lead_of(a, rows, depth);
  const std::int64_t b_lead = lead_of(b, depth, columns);
  std::vector<Batch>& batches = batches_[{rows, columns, depth, a_lead == 0, b_lead == 0, lead_of(c, rows, columns),
                                          a_lead > 0 ? a_lead : lead_of(a.transposed(), depth, rows),
                                          b_lead > 0 ? b_lead : lead_of(b.transposed(), columns, depth)}];
  const Batch batch{{c, a, b}, count};
  if (batches.empty() || !batches.back().extend(batch)) batches.push_back(batch);
}

// Given a list of pointers, cuBLAS cannot see their alignment, and takes it to be 16 bytes.
bool Products::is_aligned(const std::vector<Batch>& batches) const {
  const auto size = static_cast<std::uintptr_t>(size_of(type_));
  for (const Batch& batch : batches) {
    for (const Panel& panel : batch.panels) {
      const std::uintptr_t start =
          reinterpret_cast<std::uintptr_t>(panel.data) + static_cast<std::uintptr_t>(panel.offset) * size;
      if (start % 16 != 0 || (batch.count > 1 && panel.batch_stride * size_of(type_) % 16 != 0)) return false;
    }
  }
  return true;
}

bool Products::is_listed(const std::vector<Batch>& batches) const { return batches.size() > 2 && is_aligned(batches); }

bool Products::needs_many_calls() const {
  std::size_t calls = 0;
  double work = 0;
  for (const auto& [form, batches] : batches_) {
    calls += is_listed(batches) ? 1 : batches.size();
    for (const Batch& batch : batches)
      work += static_cast<double>(form.m * form.n) * static_cast<double>(form.k * batch.count);
  }
  return calls > few_calls && work < long_call * static_cast<double>(calls);
}

void* Products::address(const Panel& panel, std::int64_t matrix, void* working_memory) const {
  return static_cast<std::byte*>(panel.data ? panel.data : working_memory) +
         (panel.offset + matrix * panel.batch_stride) * size_of(type_);
}

void Products::run_strided(const Form& form, const Batch& batch, void* working_memory) const {
  const Arithmetic is = arithmetic_of(type_);
  const auto& [c, a, b] = batch.panels;
  for (std::int64_t first = 0; first < batch.count; first += most_matrices) {
    check_blas(
        cublasGemmStridedBatchedEx_64(
            Blas().get(), operation(form.a_transposed), operation(form.b_transposed), form.m, form.n, form.k, is.one,
            address(a, first, working_memory), is.data, form.a_lead, a.batch_stride, address(b, first, working_memory),
            is.data, form.b_lead, b.batch_stride, is.zero, address(c, first, working_memory), is.data, form.c_lead,
            c.batch_stride, std::min(most_matrices, batch.count - first), is.compute, CUBLAS_GEMM_DEFAULT),
        "cublasGemmStridedBatchedEx");
  }
}

void Products::run_listed(const Form& form, const std::vector<Batch>& batches, void* working_memory) const {
  std::vector<void*> pointers;
  for (std::size_t operand = 0; operand < 3; ++operand) {
    for (const Batch& batch : batches) {
      for (std::int64_t i = 0; i < batch.count; ++i)
        pointers.push_back(address(batch.panels[operand], i, working_memory));
    }
  }
  const Buffer uploaded(pointers.data(), pointers.size() * sizeof(void*));
  const auto count = static_cast<std::int64_t>(pointers.size() / 3);
  const Arithmetic is = arithmetic_of(type_);
  for (std::int64_t first = 0; first < count; first += most_matrices) {
    void* const* c = uploaded.data<void*>() + first;
    check_blas(cublasGemmBatchedEx_64(Blas().get(), operation(form.a_transposed), operation(form.b_transposed), form.m,
                                      form.n, form.k, is.one, c + count, is.data, form.a_lead, c + 2 * count, is.data,
                                      form.b_lead, is.zero, c, is.data, form.c_lead,
                                      std::min(most_matrices, count - first), is.compute, CUBLAS_GEMM_DEFAULT),
               "cublasGemmBatchedEx");
  }
}

void Products::run_deep(const Form& form, const Batch& batch, void* working_memory) const {
  for (std::int64_t i = 0; i < batch.count; ++i) {
    const auto matrix = [&](const Panel& panel) {
      return Panel{address(panel, i, working_memory), 0, 0, panel.row_stride, panel.column_stride};
    };
    multiply_deep(
        {type_, matrix(batch.panels[0]), matrix(batch.panels[1]), matrix(batch.panels[2]), form.m, form.n, form.k});
  }
}

void Products::run(void* working_memory) const {
  for (const auto& [form, batches] : batches_) {
    if (is_deep(form.m, form.n, form.k)) {
      for (const Batch& batch : batches) run_deep(form, batch, working_memory);
    } else if (is_listed(batches)) {
      run_listed(form, batches, working_memory);
    } else {
      for (const Batch& batch : batches) run_strided(form, batch, working_memory);
    }
  }
}

}  // namespace axial::detail::kernels::cuda
