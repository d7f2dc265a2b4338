// The engine of the `Cuda` space: it puts the lengths of a call on the device, and passes the call on.
#include <axial/backend/cuda/any_layout.hpp>
#include <axial/backend/cuda/memory.hpp>
#include <axial/backend/cuda/product.hpp>
#include <axial/backend/matrix_roles.hpp>
#include <axial/grad/cuda_kernels.cuh>

#include "fixed_map.hpp"

namespace axial::detail::tape {
namespace {

namespace any_layout = kernels::cuda::any_layout;

template <class Work>
auto on_gpu(const Work& work) {
  return on_cuda("grad", work);
}

template <class Call>
Call on_device(const Positions& positions, Call call) {
  call.domain = device_domain(positions);
  return call;
}

/// Whether it is a product of matrices, and not one that cuBLAS would make one number at a time.
bool has_matrices(const kernels::Product& call) {
  const kernels::Domain& domain = call.domain;
  const auto parents_of = [&](kernels::Axes axes) {
    kernels::Axes parents = 0;
    for (int axis = 0; axis < domain.rank; ++axis) {
      const kernels::Extent& extent = domain.axes[axis];
      if ((axes & kernels::axis_bit(axis)) == 0 || !extent.lengths) continue;
      for (int i = 0; i < extent.parent_count; ++i) parents |= kernels::axis_bit(extent.parents[i]);
    }
    return parents;
  };
  const kernels::Roles roles = kernels::product_roles(call.left_axes, call.right_axes, call.summed, parents_of);
  return kernels::cuda::count_of(domain, roles.rows | roles.columns) > 1;
}

class CudaEngine final : public Engine {
 public:
  Allocation allocate(std::int64_t count, kernels::Type type) const override {
    return device_storage("grad", count, static_cast<std::size_t>(kernels::size_of(type)));
  }

  void upload(void* to, const void* from, std::size_t bytes) const override {
    if (bytes > 0) on_gpu([&] { kernels::cuda::upload(to, from, bytes); });
  }

  void download(void* to, const void* from, std::size_t bytes) const override {
    if (bytes > 0) on_gpu([&] { kernels::cuda::download(to, from, bytes); });
  }

  void fill(const Positions& positions, const kernels::Operand& out, double value) const override {
    on_gpu([&] { any_layout::fill(device_domain(positions), out, value); });
  }

  // What a user's backward function gives has passed no other kernel, so these two check where it lies.
  void run(const Positions& positions, const kernels::Copy& call) const override {
    on_gpu([&] {
      check_reachable({&call.in});
      any_layout::run(on_device(positions, call));
    });
  }

  void run(const Positions& positions, const kernels::Map& call, Fixed formula) const override {
    on_gpu([&] {
      for (int i = 1; i < call.input_count; ++i) check_reachable({&call.inputs[i]});
      launch_fixed(on_device(positions, call), formula);
    });
  }

  void run(const Positions& positions, const kernels::Reduce& call) const override {
    on_gpu([&] {
      any_layout::run(any_layout::Fold{call.kind, device_domain(positions), call.gone, call.out, call.in});
    });
  }

  void run(const Positions& positions, const kernels::Product& call) const override {
    using kernels::cuda::Preferences;
    const Preferring<&Preferences::allows_tf32> tf32(call.holds_short_floats ||
                                                     kernels::cuda::preferences().allows_tf32);
    on_gpu([&] {
      const kernels::Domain domain = device_domain(positions);
      if (has_matrices(call) && kernels::cuda::multiply(call, domain)) return;
      any_layout::run(any_layout::Fold{kernels::Reduction::sum, domain, call.summed, call.out, call.left, &call.right});
    });
  }

  void run(const Positions& positions, const kernels::Gather& call) const override { pass_on(positions, call); }
  void run(const Positions& positions, const kernels::Scatter& call) const override { pass_on(positions, call); }
  void run(const Positions& positions, const kernels::Scan& call) const override { pass_on(positions, call); }

  void run(const kernels::UnpackWeight& call) const override {
    on_gpu([&] { kernels::cuda::unpack(call); });
  }

  void run(const Positions& positions, const kernels::AttentionAdjoint& call) const override {
    on_gpu([&] {
      kernels::AttentionAdjoint moved = on_device(positions, call);
      if (call.sequences.axis >= 0 && call.sequences.count > 1) {
        const Table& queries = positions.table(call.sequences.axis);
        const Table& keys = positions.table(call.key_axis);
        moved.sequences.query_lengths = device_table(*queries);
        moved.sequences.key_lengths = device_table(keys ? *keys : *queries);
      }
      any_layout::run(moved);
    });
  }

  bool run(const Positions& positions, const kernels::NormalizeAdjoint& call) const override {
    return on_gpu([&] { return any_layout::run(on_device(positions, call)); });
  }

 private:
  template <class Call>
  static void pass_on(const Positions& positions, const Call& call) {
    on_gpu([&] { any_layout::run(on_device(positions, call)); });
  }
};

}  // namespace

kernels::Domain device_domain(const Positions& positions) {
  kernels::Domain domain = positions.domain();
  for (int axis = 0; axis < domain.rank; ++axis) {
    if (domain.axes[axis].lengths) domain.axes[axis].lengths = device_table(*positions.table(axis));
  }
  return domain;
}

const Engine& Kernels<Cuda>::engine() {
  static const CudaEngine engine{};
  return engine;
}

}  // namespace axial::detail::tape
