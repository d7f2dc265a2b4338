// The tape: the steps that a thread records in `Grad`, and runs backwards. All of it is compiled, in src/grad/.
#pragma once

#include <axial/grad/engine.hpp>
#include <functional>

namespace axial::detail::tape {

class Tape;
/// Where the adjoint of a buffer is added up.
struct Shadow;

/// Elements outside `Grad`, and what keeps them alive.
struct Array {
  Storage storage;
  kernels::Operand operand;
  /// The elements of the buffer, if `operand` starts at its first and others may take it over. Else 0.
  std::int64_t count = 0;
};

/// A tensor or view in `Grad`, for the time of a call.
struct Erased {
  const Storage* storage;
  Dims dims;
  kernels::Operand operand;
};

/// The storage in `Grad` for the `count` elements of `values`. A step may write them.
Allocation enclose(Allocation values, std::int64_t count);
/// The same for elements that exist already, and are only read.
Storage enclose_constant(Storage values);
/// Notes that `storage` is written to, other than by a kernel.
void note_write(const Storage& storage);
/// Throws if a backward pass has put older values back into `storage`.
void check_current(const char* operation, const Storage& storage);

/// What a `Weight` is in `Grad`, for a layer of these sizes.
kernels::Weight enclose_weight(kernels::Weight packed, std::int64_t inputs, std::int64_t outputs);
/// From what that points to, what the inner one does.
const void* inner_weight(const void* packed);

/// While it lives, this thread's calls in `Grad` are recorded.
class Recording {
 public:
  explicit Recording(const Engine& engine);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  /// Makes a parameter of the constant `storage`, which has `count` elements from `first` on.
  void watch(const Storage& storage, const void* first, std::int64_t count, kernels::Type type);
  /// Makes one of a layer's `weight`, over (inputs, outputs), and one of the bias in `bias`, unless that is null.
  void watch(const kernels::Weight& weight, const kernels::Weight& bias, kernels::Type type);

  /// Gives the `result`, which has no axes, the adjoint 1, or this rank's share of that.
  void seed(const Erased& result);
  void run_backwards();

  /// That of the next parameter, in the order in which they were watched, and in the type in which it is computed.
  Allocation next_gradient();

 private:
  std::shared_ptr<Tape> tape_;
  Tape* enclosing_;
  std::vector<std::shared_ptr<Shadow>> parameters_;
  std::size_t taken_ = 0;
};

/// What a kernel call has besides its struct. An input that is absent, a number or a function is null.
struct Site {
  const char* operation;
  Dims joint;
  const Storage* out;
  const Storage* const* inputs;
  int input_count;
};

/// A derivative's formula. `sources` has a `SourceNumber` for each of its inputs.
struct CompiledFormula {
  MapKernel run;
  const int* sources;
  int input_count;
  int cost;
  bool takes_padding;
};

/// Added to the source of a user's function, once more than the place of an argument, it names the derivative by that.
inline constexpr int derivative_step = 1 << 16;

/// What the tape knows of one input of a `Map`.
struct MapInput {
  /// False if no gradient flows to it.
  bool has_slope = false;
  /// Without a kernel, the adjoint is that of the result.
  CompiledFormula adjoint = {};
  /// A slope that calls a user's function is computed at once, as the function's captures may not last. The `adjoint`
  /// then reads it as the result.
  CompiledFormula slope = {};
  /// For a user's function: the object of its derivative by an argument.
  const void* (*derivative)(const void* function, int place) = nullptr;
};

// Each comes before the call runs.
void record(const Site& site, const kernels::Copy& call);
void record(const Site& site, const kernels::Map& call, const MapInput* inputs);
void record(const Site& site, const kernels::Reduce& call);
void record(const Site& site, const kernels::Scan& call);
void record(const Site& site, const kernels::Normalize& call);
void record(const Site& site, const kernels::Product& call);
void record(const Site& site, const kernels::GroupedProduct& call);
void record(const Site& site, const kernels::Attention& call);
void record(const Site& site, const kernels::Gather& call, const Erased& indexed);
void record(const Site& site, const kernels::Scatter& call);
void record(const Site& site, const kernels::GatherRows& call);
void record(const Site& site, const kernels::UnpackWeight& call);
/// For a call whose result has no gradient.
void record(const Site& site);

/// The `Weight` in `Grad` for what the call has `packed`.
kernels::Weight record(const Site& site, const kernels::PackWeight& call, kernels::Weight packed);

/// A layer's call for the inner space. It leaves out an activation whose slope needs its argument.
struct InnerLinear {
  kernels::Linear call;
  Array argument;
};
InnerLinear inner_call(const Site& site, const kernels::Linear& call);
/// This comes after the inner call, and applies that activation.
void record(const Site& site, const kernels::Linear& call, InnerLinear inner);

// The pieces of the steps that users' functions make.

/// Adds to the adjoint of a tensor or view. It takes any float, with the strides of the same axes.
using Sink = std::function<void(const Array& adjoint)>;

/// Null if `x` has no gradient.
Sink sink_of(const char* operation, const Erased& x);
/// Whether this thread's calls are being recorded.
bool is_recording();
/// Has the present values of `storage` there for the steps that are recorded next.
void keep(const Storage& storage);
/// Records that the new tensor `out` was written. `pull` gets its adjoint, unless no gradient reaches it.
void record_result(const char* operation, const Erased& out, Sink pull);
/// Records a step that runs in any case.
void record_action(std::function<void()> action);

/// Notes that so many ranks record the same function. Each then seeds its share of the result's adjoint.
void share_among(const char* operation, int ranks);
/// Whether other ranks do.
bool is_shared();
/// Whether this thread's latest gradient was shared so, and the ranks have summed nothing since.
bool& holds_share();

/// While it lives, nothing is recorded, and what has been may not be written to.
class Pause {
 public:
  Pause();
  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;
  ~Pause();
};

/// In a backward pass: records `forward`, which also adds the adjoints of its results, and runs that backwards.
void recompute(const std::function<void()>& forward);
/// Whether this thread is within such a `forward`.
bool is_recomputing();

}  // namespace axial::detail::tape
