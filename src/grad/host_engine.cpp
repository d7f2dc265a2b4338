// The kernels of a backward pass on the `Host`.
#include <axial/backend/host/adjoints.hpp>
#include <axial/grad/fixed_formulas.hpp>
#include <cstring>

namespace axial::detail::tape {
namespace {

namespace cpu = kernels::cpu;

template <class... Terms>
kernels::RowFunction fixed_row(Fixed formula, mp_list<Terms...> /*terms*/) {
  static const kernels::RowFunction rows[] = {cpu::row_function<typename Terms::Formula>()...};
  return rows[static_cast<int>(formula)];
}

class HostEngine final : public Engine {
 public:
  Allocation allocate(std::int64_t count, kernels::Type type) const override {
    return Backend<Host>::allocate("grad", count, static_cast<std::size_t>(size_of(type)));
  }

  void upload(void* to, const void* from, std::size_t bytes) const override { std::memcpy(to, from, bytes); }
  void download(void* to, const void* from, std::size_t bytes) const override { std::memcpy(to, from, bytes); }

  void fill(const Positions& positions, const kernels::Operand& out, double value) const override {
    auto narrow = static_cast<float>(value);
    void* const number = out.type == kernels::Type::f64 ? static_cast<void*>(&value) : &narrow;
    cpu::run(kernels::Copy{positions.domain(), out, {number, out.type, {}}});
  }

  void run(const Positions& /*positions*/, const kernels::Copy& call) const override {
    if (call.out.type == call.in.type) return cpu::run(call);
    cpu::run(kernels::Map{call.domain, call.out, &call.in, 1, true}, cpu::row_function<kernels::Input<float>>());
  }

  void run(const Positions& /*positions*/, const kernels::Map& call, Fixed formula) const override {
    cpu::run(call, call.out.type == kernels::Type::f64 ? fixed_row(formula, FixedTerms<double>::type{})
                                                       : fixed_row(formula, FixedTerms<float>::type{}));
  }

  void run(const Positions& /*positions*/, const kernels::Reduce& call) const override { cpu::run(call); }
  void run(const Positions& /*positions*/, const kernels::Product& call) const override { cpu::run(call); }
  void run(const Positions& /*positions*/, const kernels::Gather& call) const override { cpu::run(call); }
  void run(const Positions& /*positions*/, const kernels::Scatter& call) const override { cpu::run(call); }
  void run(const Positions& /*positions*/, const kernels::Scan& call) const override { cpu::run(call); }
  void run(const kernels::UnpackWeight& call) const override { cpu::run(call); }
  void run(const Positions& /*positions*/, const kernels::AttentionAdjoint& call) const override { cpu::run(call); }
  bool run(const Positions& /*positions*/, const kernels::NormalizeAdjoint& call) const override {
    return cpu::run(call);
  }
};

}  // namespace

const Engine& Kernels<Host>::engine() {
  static const HostEngine host;
  return host;
}

}  // namespace axial::detail::tape
