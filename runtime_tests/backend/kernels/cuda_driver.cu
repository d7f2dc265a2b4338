// Runs the cases on the CUDA kernels, through their name-free entry points.
//
// A kernel for every type, variant and axis would take many minutes to compile. So the files of cuda/ pick some, such
// that each type and each variant of a family has one, and the other cases are left out.
#include <axial/backend/cuda/compiled.hpp>
#include <cstdio>

#include "cuda/any_layout.cuh"
#include "cuda/attention.cuh"
#include "cuda/elementwise.cuh"
#include "cuda/fused.cuh"
#include "cuda/lines.cuh"

namespace suite {
namespace {

class CudaDriver final : public Driver {
 public:
  std::shared_ptr<void> upload(const void* from, std::size_t bytes) override {
    const auto buffer = std::make_shared<gpu::Buffer>(bytes);
    if (bytes > 0) gpu::upload(buffer->data(), from, bytes);
    return {buffer, buffer->data()};
  }

  void download(void* to, const void* from, std::size_t bytes) override {
    if (bytes > 0) gpu::download(to, from, bytes);
  }

  std::string describe_exception() const override {
    try {
      throw;
    } catch (const gpu::Failure& failure) {
      return failure.cause;
    } catch (...) {
      return Driver::describe_exception();
    }
  }

  bool picks_kernels() const override { return true; }
  bool has_fused_calls() const override { return true; }
  bool has_attention_adjoint() const override { return true; }
  bool has_normalize_adjoint() const override { return true; }
  // A build for a GPU may lack cuDNN.
  bool has_convolutions() const override { return is_emulated; }
  bool rounds_between_steps() const override { return true; }
  std::int64_t most_positions() const override { return is_emulated ? 40000 : INT64_MAX; }

  using Driver::run;
  void run(const Copy& call) override {
    with_type(call.in.type, [&](auto zero) { run_copy<gpu::Word<decltype(zero)>>(call); });
  }

  bool run(const Map& call, const Formula& formula) override {
    bool is_defined = false;
    with_type(formula.in,
              [&](auto zero) { is_defined = run_map<decltype(zero)>(call, formula, fn::All{}, ElementTypes{}); });
    return is_defined;
  }

  bool run(const Reduce& call) override {
    bool found = true;
    typed_or([&] { with_type(call.in.type, [&](auto zero) { found = run_reduce<decltype(zero)>(call); }); },
             [&] { fold_anywhere(call.kind, call.domain, call.gone, call.out, call.in); });
    return found;
  }

  void run(const Normalize& call) override {
    with_float(call.in.type, [&](auto zero) { run_normalize<decltype(zero)>(call); });
  }

  void run(const Product& call) override {
    typed_or([&] { with_type(call.out.type, [&](auto zero) { run_product<decltype(zero)>(call); }); },
             [&] { fold_anywhere(Reduction::sum, call.domain, call.summed, call.out, call.left, &call.right); });
  }

  Weight run(const PackWeight& call) override { return gpu::pack(call); }
  void run(const UnpackWeight& call) override { gpu::unpack(call); }

  void run(const Linear& call) override {
    Resident resident;
    if (call.out.data) gpu::multiply(call, resident.domain(call.domain));
  }

  void run(const Attention& call) override {
    with_float(call.out.type, [&](auto zero) { run_attention<decltype(zero)>(call); });
  }

  BadId run(const Gather& call) override {
    LookupRunner runner = nullptr;
    with_type(call.direct.type, [&](auto zero) { runner = gpu::gather<gpu::Word<decltype(zero)>, LookupLayout>; });
    BadId bad{};
    typed_or([&] { bad = run_lookup(call, runner); }, [&] { run_anywhere(call); });
    return bad;
  }

  BadId run(const Scatter& call) override {
    BadId bad{};
    typed_or([&] { with_type(call.direct.type, [&](auto zero) { bad = run_scatter<decltype(zero)>(call); }); },
             [&] { run_anywhere(call); });
    return bad;
  }

  void run(const Scan& call) override {
    typed_or([&] { with_type(call.in.type, [&](auto zero) { run_scan<decltype(zero)>(call); }); },
             [&] {
               leave_out_unless(is_long_float(call.in.type));
               run_anywhere(call);
             });
  }

  void run(const TopK& call) override {
    with_type(call.in.type, [&](auto zero) { run_top_k<decltype(zero)>(call); });
  }

  void run(const Append& call) override {
    with_type(call.keys.type, [&](auto zero) { run_append<gpu::Word<decltype(zero)>>(call); });
  }

  void run(const Rotate& call) override {
    with_float(call.in.type, [&](auto zero) { run_rotate<decltype(zero)>(call); });
  }

  void run(const SlideWindows& call, Windowing kind) override {
    with_type(call.in.type, [&](auto zero) { run_windows<decltype(zero)>(call, kind); });
  }

  void run(const ListPacked& call, const std::int64_t* lengths) override {
    Resident resident;
    gpu::run(call, resident.table(lengths, call.sequences));
  }

  void run(const AttentionAdjoint& call) override { run_anywhere(call); }
  bool run(const NormalizeAdjoint& call) override { return run_anywhere(call); }
  void run(const CellStep& call) override { gpu::run(call); }
  BadId run(const GroupedProduct& call) override { return gpu::run(call, {}); }
  BadRow run(const DrawTokens& call) override { return gpu::run(call, {}); }
  void run(const Draw& call) override { gpu::run(call); }
  void run(const DrawMask& call) override { gpu::run(call); }
  bool run(const Convolve& call) override { return gpu::run(call); }
};

}  // namespace

std::unique_ptr<Driver> make_driver() {
  if (gpu::device_count() > 0) return std::make_unique<CudaDriver>();
  std::puts("skipped: there is no GPU");
  return nullptr;
}

}  // namespace suite
