// Runs the cases on the compiled CPU kernels.
#include <strings.h>

#include <axial/backend/host/adjoints.hpp>
#include <axial/backend/host/evaluator.hpp>
#include <axial/backend/host/kernels.hpp>
#include <cstdio>
#include <cstdlib>
#include <new>

#include "formulas.hpp"

namespace suite {
namespace {

using RowChooser = RowFunction (*)();

// A row function sees only computed types, so the 16-bit floats share those of `float`.
template <class Function, class T>
constexpr RowChooser function_row() {
  if constexpr (takes_v<Function, T>)
    return cpu::row_function<Applied<Function, T>>;
  else
    return nullptr;
}

template <class T, class... Functions>
RowFunction function_row(int number, mp_list<Functions...> /*functions*/) {
  constexpr RowChooser rows[] = {function_row<Functions, T>()...};
  return rows[number]();
}

template <class T>
RowFunction row_for(const Formula& formula) {
  if (formula.kind == Formula::function) return function_row<T>(formula.number, fn::All{});
  if (formula.kind == Formula::chain) return cpu::row_function<Chain<T>>();
  RowFunction row = nullptr;
  with_type(formula.out, [&](auto to) { row = cpu::row_function<Converted<T, decltype(to)>>(); });
  return row;
}

class HostDriver final : public Driver {
 public:
  std::shared_ptr<void> upload(const void* from, std::size_t bytes) override {
    // The library's own allocator rounds sizes up.
    static constexpr std::align_val_t alignment{cpu::alignment};
    void* const memory = ::operator new(bytes, alignment);
    std::memcpy(memory, from, bytes);
    return {memory, [](void* unused) { ::operator delete(unused, alignment); }};
  }

  void download(void* to, const void* from, std::size_t bytes) override { std::memcpy(to, from, bytes); }

  bool run(const Map& call, const Formula& formula) override {
    RowFunction row = nullptr;
    with_type(formula.in, [&](auto zero) { row = row_for<Computed<decltype(zero)>>(formula); });
    return cpu::run(call, row);
  }

  bool has_image_calls() const override { return true; }
  bool has_attention_adjoint() const override { return true; }
  bool has_normalize_adjoint() const override { return true; }

  using Driver::run;
  void run(const Copy& call) override { cpu::run(call); }
  bool run(const Reduce& call) override { return cpu::run(call); }
  void run(const Normalize& call) override { cpu::run(call); }
  void run(const Product& call) override { cpu::run(call); }
  Weight run(const PackWeight& call) override { return cpu::run(call); }
  void run(const UnpackWeight& call) override { cpu::run(call); }
  void run(const Linear& call) override { cpu::run(call); }
  void run(const Attention& call) override { cpu::run(call); }
  BadId run(const Gather& call) override { return cpu::run(call); }
  BadId run(const Scatter& call) override { return cpu::run(call); }
  void run(const Scan& call) override { cpu::run(call); }
  void run(const TopK& call) override { cpu::run(call); }
  BadId run(const GroupedProduct& call) override { return cpu::run(call); }
  BadRow run(const DrawTokens& call) override { return cpu::run(call); }
  void run(const Draw& call) override { cpu::run(call); }
  void run(const DrawMask& call) override { cpu::run(call); }
  void run(const Append& call) override { cpu::run(call); }
  void run(const Rotate& call) override { cpu::run(call); }
  void run(const SlideWindows& call, Windowing /*kind*/) override { cpu::run(call); }
  Weight run(const PackFilter& call) override { return cpu::run(call); }
  void run(const ApplyFilter& call) override { cpu::run(call); }
  void run(const AttentionAdjoint& call) override { cpu::run(call); }
  bool run(const NormalizeAdjoint& call) override { return cpu::run(call); }
};

}  // namespace

std::unique_ptr<Driver> make_driver() {
  // CTest asks for each instruction set in turn.
  const char* wanted = std::getenv("AXIAL_CPU_TARGET");
  if (wanted && strcasecmp(wanted, cpu::target_name()) != 0) {
    std::printf("skipped: this processor has no %s\n", wanted);
    return nullptr;
  }
  return std::make_unique<HostDriver>();
}

}  // namespace suite
