// The parts of the `Cuda` space that need no types.
#include <axial/backend/cuda/memory.hpp>
#include <axial/backend/cuda/scope.hpp>
#include <axial/backend/operands.hpp>
#include <axial/backend/reject.hpp>

namespace axial {

namespace cuda = detail::kernels::cuda;

namespace detail {
namespace {

struct CudaBlock : Block {
  explicit CudaBlock(std::size_t bytes) : Block(&release), buffer(bytes) {}

  static void release(Block* block) noexcept { delete static_cast<CudaBlock*>(block); }

  cuda::Buffer buffer;
};

}  // namespace

Allocation device_storage(const char* operation, std::int64_t count, std::size_t element_size) {
  const std::size_t bytes = checked_bytes(operation, count, element_size);
  CudaBlock* block = on_cuda(operation, [&] { return new CudaBlock(bytes); });
  return {Storage(block), block->buffer.data()};
}

void fail_on_finding(const cuda::Finding& finding) {
  if (!finding.subject.axis) fail_on_division(finding.subject.operation);
  if (finding.subject.is_about_rows) {
    fail_on_row(finding.subject.operation, finding.subject.axis,
                {static_cast<kernels::RowFlaw>(finding.limit), finding.id});
  }
  fail_on_id(finding.subject.operation, finding.subject.axis, finding.id, finding.limit);
}

int SpaceTraits<Cuda>::device_of(const char* operation, const void* data) {
  return on_cuda(operation, [&] { return cuda::device_of(data); });
}

const std::int64_t* device_table(const LengthTable& table) {
  return table.on_device ? table.on_device : cuda::resident(table.values, table.copies);
}

const std::int64_t* device_lengths(const Dims& dims, int axis) {
  return dims.lengths(axis) ? device_table(*dims.table(axis)) : nullptr;
}

kernels::Domain device_domain(const Dims& dims) {
  kernels::Domain domain = to_domain(dims);
  for (int axis = 0; axis < dims.rank(); ++axis) domain.axes[axis].lengths = device_lengths(dims, axis);
  return domain;
}

void check_reachable(std::initializer_list<const kernels::Operand*> operands) {
  for (const kernels::Operand* operand : operands) {
    if (operand->data) cuda::check_reachable(operand->data);
  }
}

}  // namespace detail

CudaScope::CudaScope(int device, CUstream_st* stream)
    : scope_(detail::on_cuda("CudaScope", [&] { return std::make_unique<cuda::Scope>(device, stream); })) {}

int cuda_device_count() { return detail::on_cuda("cuda_device_count", cuda::device_count); }

CUstream_st* cuda_stream() {
  return detail::on_cuda("cuda_stream", [] { return cuda::target().stream; });
}

void cuda_synchronize() { detail::on_cuda("cuda_synchronize", cuda::synchronize); }

}  // namespace axial
