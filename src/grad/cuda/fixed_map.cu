// One kernel has all the fixed formulas, which keeps the build short. All its threads take the same branch.
#include "fixed_map.hpp"

#include <axial/backend/cuda/any_map.cuh>
#include <axial/grad/fixed_formulas.hpp>

namespace axial::detail::tape {
namespace {

namespace gpu = kernels::cuda;

template <class... Terms>
constexpr int most_inputs_of(mp_list<Terms...> /*terms*/) {
  return kernels::largest_size(Terms::Formula::input_count...);
}

constexpr int most_fixed_inputs = most_inputs_of(FixedTerms<float>::type{});

template <class T>
struct FixedJob {
  gpu::AnyLoops<most_fixed_inputs + 1, 1, gpu::any_width<T>> loops;
  int formula;
  T* out;
  /// Null after the last.
  const T* inputs[most_fixed_inputs];
};

template <class T>
struct FixedInputs {
  using Lanes = gpu::Pack<T, gpu::any_width<T>>;

  Lanes packs[most_fixed_inputs];

  template <int Place>
  AXIAL_DEVICE T at(int lane) const {
    return packs[Place].lanes[lane];
  }

  template <int Place = 0, class At>
  AXIAL_DEVICE void load(const FixedJob<T>& job, const At& where, unsigned mask) {
    if (!job.inputs[Place]) return;
    packs[Place] = job.loops.template load<Place + 1>(job.inputs[Place], where, mask);
    if constexpr (Place + 1 < most_fixed_inputs) load<Place + 1>(job, where, mask);
  }

  template <int Number = 0>
  AXIAL_DEVICE Lanes evaluate(int formula) const {
    if constexpr (Number + 1 < static_cast<int>(Fixed::count)) {
      if (formula != Number) return evaluate<Number + 1>(formula);
    }
    using Formula = typename mp_at_c<typename FixedTerms<T>::type, Number>::Formula;
    Lanes result;
    bool defined = true;
    AXIAL_UNROLL
    for (int lane = 0; lane < gpu::any_width<T>; ++lane)
      result.lanes[lane] = gpu::Evaluator<Formula, 0>::evaluate(*this, lane, defined);
    return result;
  }
};

template <class T>
__global__ void AXIAL_BLOCK_SIZE(gpu::block_size)
    fixed_kernel(const __grid_constant__ FixedJob<T> job, gpu::EarlyStart start) {
  const std::int64_t index = start.wait() * gpu::block_size + gpu::thread_number();
  if (index >= job.loops.count()) return;
  const auto at = job.loops.locate(index);
  const unsigned mask = job.loops.lanes(at);
  if (mask == 0) return;
  FixedInputs<T> inputs{};
  inputs.load(job, at, mask);
  job.loops.template store<0>(job.out, at, mask, inputs.evaluate(job.formula));
}

}  // namespace

void launch_fixed(const kernels::Map& call, Fixed formula) {
  const kernels::Operand* operands[most_fixed_inputs + 1] = {&call.out};
  for (int i = 0; i < most_fixed_inputs; ++i) operands[i + 1] = i < call.input_count ? &call.inputs[i] : &call.out;
  kernels::with_computed_float(call.out.type, [&](auto zero) {
    using T = decltype(zero);
    FixedJob<T> job{{}, static_cast<int>(formula), static_cast<T*>(call.out.data), {}};
    for (int i = 0; i < call.input_count; ++i) job.inputs[i] = static_cast<const T*>(call.inputs[i].data);
    const gpu::Buffer strides = job.loops.bind(call.domain, operands, {~kernels::Axes{0}});
    gpu::launch(fixed_kernel<T>, job, kernels::divide_up(job.loops.count(), gpu::block_size));
  });
}

}  // namespace axial::detail::tape
