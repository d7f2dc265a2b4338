// One step of a recurrent layer, with the formulas of nn/recurrence.hpp.
#include <axial/backend/cuda/compiled.hpp>
#include <axial/backend/cuda/loops.cuh>
#include <axial/backend/functions.hpp>

namespace axial::detail::kernels::cuda {
namespace {

struct CellJob {
  CellStep step;
  Divisor width;
};

template <class T>
__global__ void AXIAL_BLOCK_SIZE(block_size)
    cell_kernel(const __grid_constant__ CellJob job, std::int64_t first_block) {
  using Real = Computed<T>;
  const CellStep& step = job.step;
  const std::int64_t index = (first_block + blockIdx.x) * block_size + thread_number();
  const std::int64_t sequence = quotient(index, job.width);
  if (sequence >= step.count) return;
  const std::int64_t unit = index - sequence * step.width;
  const std::int64_t frame = step.first_frames[sequence] + step.distance;
  const int gates = step.kind == CellKind::lstm ? 4 : step.kind == CellKind::gru ? 3 : 1;
  const auto gate_of = [&](const void* all, std::int64_t row, int gate) -> Real {
    return static_cast<const T*>(all)[(row * gates + gate) * step.width + unit];
  };
  const auto sum = [&](int gate) {
    return gate_of(step.input_gates, frame, gate) + gate_of(step.hidden_gates, sequence, gate);
  };
  const auto opening = [&](int gate) { return fn::Sigmoid::scalar(sum(gate)); };
  T& hidden = static_cast<T*>(step.hidden)[index];
  Real next = 0;
  switch (step.kind) {
    case CellKind::tanh: next = fn::Tanh::scalar(sum(0)); break;
    case CellKind::relu: next = fn::Relu::scalar(sum(0)); break;
    case CellKind::gru: {
      const Real fresh =
          fn::Tanh::scalar(gate_of(step.input_gates, frame, 2) + opening(0) * gate_of(step.hidden_gates, sequence, 2));
      next = opening(1) * (hidden - fresh) + fresh;
      break;
    }
    case CellKind::lstm: {
      T& cell = static_cast<T*>(step.cell)[index];
      const Real output = opening(3);
      cell = static_cast<T>(opening(1) * cell + opening(0) * fn::Tanh::scalar(sum(2)));
      next = output * fn::Tanh::scalar(static_cast<Real>(cell));
      break;
    }
  }
  static_cast<T*>(step.out)[frame * step.width + unit] = hidden = static_cast<T>(next);
}

}  // namespace

void run(const CellStep& call) {
  with_float(call.type, [&](auto zero) {
    launch(cell_kernel<decltype(zero)>, {call, divisor_of(call.width)}, divide_up(call.count * call.width, block_size));
  });
}

}  // namespace axial::detail::kernels::cuda
