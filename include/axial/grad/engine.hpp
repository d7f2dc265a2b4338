// The kernels of a space, as a backward pass calls them: without types, so that the pass is compiled once.
#pragma once

#include <axial/backend/adjoint_calls.hpp>
#include <axial/backend/host/space.hpp>
#include <axial/grad/positions.hpp>

namespace axial::detail::tape {

/// The formulas of fixed_formulas.hpp, of arguments `a` to `e`. Each adds its value to a total, its first input.
enum class Fixed : std::uint8_t {
  /// `a`
  same,
  /// `a * b`, but 0 where `a` is.
  product,
  /// `a / b`
  quotient,
  /// `a - b`
  difference,
  /// 1 if `a` and `b` are equal or both NaN, and else 0.
  match,
  /// `a == b ? c : d`
  choice,
  /// `(a - b) * c`
  softmax_back,
  /// `a - b * exp(c)`
  log_softmax_back,
  /// `1 / sqrt(max(a + b, c))`
  inverse_root,
  /// `(a - b - c * d) * e`
  norm_back,
  gelu,
  gelu_tanh,
  silu,
  /// The adjoint `a` times the slope. `b` is the result for `relu`, `sigmoid` and `tanh`, and else the argument.
  relu_back,
  gelu_back,
  gelu_tanh_back,
  silu_back,
  sigmoid_back,
  tanh_back,
  count
};

/// In each call, `domain` is that of the `positions`, which are not empty. Unless said, all floats of a call are
/// `float` or all are `double`. An operand may have any strides, and no input overlaps the result in other elements
/// than those at the same position. Errors name the operation `grad`.
class Engine {
 public:
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  virtual Allocation allocate(std::int64_t count, kernels::Type type) const = 0;

  /// To and from host memory.
  virtual void upload(void* to, const void* from, std::size_t bytes) const = 0;
  virtual void download(void* to, const void* from, std::size_t bytes) const = 0;

  virtual void fill(const Positions& positions, const kernels::Operand& out, double value) const = 0;

  /// For two operands of any one type, or for a `float` and a 16-bit float.
  virtual void run(const Positions& positions, const kernels::Copy& call) const = 0;

  /// The inputs are those of the formula, repeats included.
  virtual void run(const Positions& positions, const kernels::Map& call, Fixed formula) const = 0;

  /// A sum, a mean or a product, with the same bits each time. `result` is the domain of `positions.only(~gone)`, and
  /// `out` is dense in some order of its axes.
  virtual void run(const Positions& positions, const kernels::Reduce& call) const = 0;

  /// `out` is dense in some order of its axes, and at least one axis is summed.
  virtual void run(const Positions& positions, const kernels::Product& call) const = 0;

  // These two take any type, but only floats are added. They have no `limits`. An id outside the `limit` has been
  // reported by the forward pass, so it is passed over, and a GPU is not waited for.
  virtual void run(const Positions& positions, const kernels::Gather& call) const = 0;
  virtual void run(const Positions& positions, const kernels::Scatter& call) const = 0;

  virtual void run(const Positions& positions, const kernels::Scan& call) const = 0;

  /// For the `Weight` of a layer of any type or format. The weight is dense, in either order, and in the type in which
  /// the layer is computed. There is no bias.
  virtual void run(const kernels::UnpackWeight& call) const = 0;

  virtual void run(const Positions& positions, const kernels::AttentionAdjoint& call) const = 0;

  /// Returns false, and does nothing, where it is no faster than the maps and sums that stand in for it.
  virtual bool run(const Positions& positions, const kernels::NormalizeAdjoint& call) const = 0;

 protected:
  Engine() = default;
  ~Engine() = default;
};

/// Runs one formula, as `Engine` runs a fixed one. Its inputs may have any type but the 16-bit floats, and a
/// `Constant` or a user's function is in host memory.
using MapKernel = void (*)(const Positions& positions, const kernels::Map& call);

/// Specialised for the spaces in which a backward pass can run: `engine()`, and the `MapKernel` `map<Formula>`.
template <class Space>
struct Kernels;

template <>
struct Kernels<Host> {
  static const Engine& engine();

  template <class Formula>
  static void map(const Positions& /*positions*/, const kernels::Map& call) {
    kernels::cpu::run(call, kernels::cpu::row_function<Formula>());
  }
};

}  // namespace axial::detail::tape
