// The steps of the calls that take a packed weight. Its shadow is a dense matrix over (inputs, outputs).
#include "entry.hpp"

namespace axial::detail::tape {
namespace {

using kernels::Activation;

/// What a `Weight` in `Grad` points to.
struct Layer {
  kernels::Weight packed;
  std::int64_t inputs;
  std::int64_t outputs;
  mutable std::shared_ptr<Shadow> weight = nullptr;
  mutable std::shared_ptr<Shadow> bias = nullptr;
  /// The weight as the adjoint of the input needs it. It is unpacked once, and lasts as long as the steps that use it.
  mutable std::weak_ptr<Array> unpacked = {};

  static const Layer& at(const void* packed) { return *static_cast<const Layer*>(packed); }

  Positions matrix() const { return line_of(inputs).with_axis(outputs); }
  Operand weight_layout() const { return {nullptr, Type::none, {outputs, 1}}; }
};

/// An operand that moves only along two axes of a domain.
Operand along_axes(Operand operand, int first, std::int64_t first_stride, int second, std::int64_t second_stride) {
  operand = {operand.data, operand.type, {}};
  operand.strides[first] = first_stride;
  operand.strides[second] = second_stride;
  return operand;
}

const Operand bias_layout{nullptr, Type::none, {0, 1}};

bool needs_argument(Activation activation) {
  return activation == Activation::gelu || activation == Activation::gelu_tanh || activation == Activation::silu;
}

Fixed formula_of(Activation activation) {
  return activation == Activation::gelu ? Fixed::gelu : activation == Activation::silu ? Fixed::silu : Fixed::gelu_tanh;
}

Fixed slope_of(Activation activation) {
  switch (activation) {
    case Activation::relu: return Fixed::relu_back;
    case Activation::gelu: return Fixed::gelu_back;
    case Activation::gelu_tanh: return Fixed::gelu_tanh_back;
    case Activation::silu: return Fixed::silu_back;
    case Activation::sigmoid: return Fixed::sigmoid_back;
    case Activation::tanh: return Fixed::tanh_back;
    case Activation::none: break;
  }
  return Fixed::same;
}

/// The call of a layer as a product, whose last axis is that of the outputs.
struct LinearStep {
  LinearStep(Entry& entry, const Site& site, const kernels::Linear& call)
      : layer(Layer::at(call.packed)), axis(call.axis), last(call.domain.rank), out(call.out) {
    out.strides[last] = 1;
    in = entry.input(0, call.in);
    weight = entry.input(layer.weight, along_axes({}, axis, layer.outputs, last, 1));
    bias = entry.input(Layer::at(call.biased ? call.biased : call.packed).bias, along_axes({}, axis, 0, last, 1));
    if (!entry.has_gradient()) return;
    pass = &entry.pass();
    positions = Positions(site.joint).with_axis(layer.outputs);
    results = positions.only(~axis_bit(axis));
  }

  void operator()(const Array& adjoint) const {
    const Operand& sums = adjoint.operand;
    Array before{{}, sums};
    if (activation != Activation::none) {
      if (!adjoint.storage.is_sole_owner()) before = pass->dense(results, sums.type, &sums);
      pass->map(results, slope_of(activation), before.operand, pass->zero(sums.type),
                {sums, pass->read(results, activated).operand});
    }
    const Axes out_axes = positions.all_axes() & ~axis_bit(axis);
    const Axes in_axes = positions.all_axes() & ~axis_bit(last);
    const Axes weight_axes = axis_bit(axis) | axis_bit(last);
    pass->add(bias, results, {{}, before.operand});
    pass->add_product(weight, positions, weight_axes, pass->read(positions, inputs).operand, in_axes, before.operand,
                      out_axes);
    if (in && !positions.is_empty())
      pass->add_product(in, positions, in_axes, before.operand, out_axes, matrix(sums.type), weight_axes);
  }

  Operand matrix(Type type) const {
    Array& dense = *unpacked;
    if (!dense.operand.data) {
      dense = pass->dense(layer.matrix(), type);
      dense.operand = along_axes(dense.operand, 0, 1, 1, layer.inputs);
      pass->engine().run(kernels::UnpackWeight{layer.matrix().domain(), layer.packed.get(), dense.operand, {}});
    }
    return along_axes(dense.operand, axis, 1, last, layer.inputs);
  }

  Layer layer;
  int axis;
  int last;
  Operand out;
  Slot in;
  Slot weight;
  Slot bias;
  Pass* pass = nullptr;
  Positions positions;
  Positions results;
  Activation activation = Activation::none;
  /// The argument of the activation, or its result.
  Array activated = {};
  Array inputs = {};
  std::shared_ptr<Array> unpacked;
};

/// Records that the `in` slot was copied to a part of a new layer, and gives that part's shadow.
std::shared_ptr<Shadow> pack_slot(Pass& pass, const Slot& in, const Positions& positions, const Operand& layout) {
  if (!in) return nullptr;
  Tape& tape = *Tape::current();
  const Slot part{tape.new_shadow(in.shadow->type, positions.valid_count()), 0, layout};
  tape.steps.push_back({part, positions, [&pass, in, positions](const Array& g) { pass.add(in, positions, g); }});
  return part.shadow;
}

}  // namespace

kernels::Weight enclose_weight(kernels::Weight packed, std::int64_t inputs, std::int64_t outputs) {
  if (!packed) return nullptr;
  return std::make_shared<const Layer>(Layer{std::move(packed), inputs, outputs});
}

const void* inner_weight(const void* packed) { return packed ? Layer::at(packed).packed.get() : nullptr; }

void Recording::watch(const kernels::Weight& weight, const kernels::Weight& bias, Type type) {
  const Layer& layer = Layer::at(weight.get());
  layer.weight = parameters_.emplace_back(tape_->new_shadow(computed_as(type), layer.inputs * layer.outputs));
  if (bias) Layer::at(bias.get()).bias = parameters_.emplace_back(tape_->new_shadow(computed_as(type), layer.outputs));
}

kernels::Weight record(const Site& site, const kernels::PackWeight& call, kernels::Weight packed) {
  Entry entry(site);
  const Layer layer{std::move(packed), call.domain.axes[0].size, call.domain.axes[1].size};
  const Slot weight = entry.input(0, call.weight);
  const Slot bias = entry.input(1, call.bias);
  if (entry.has_gradient()) {
    layer.weight = pack_slot(entry.pass(), weight, layer.matrix(), layer.weight_layout());
    layer.bias = pack_slot(entry.pass(), bias, layer.matrix().only(axis_bit(1)), bias_layout);
  }
  return std::make_shared<const Layer>(layer);
}

void record(const Site& site, const kernels::UnpackWeight& call) {
  Entry entry(site);
  const Layer& layer = Layer::at(call.packed);
  const bool is_bias = call.bias.data != nullptr;
  const Slot part = is_bias ? entry.input(layer.bias, bias_layout) : entry.input(layer.weight, layer.weight_layout());
  if (!part) return;
  const Positions positions = is_bias ? layer.matrix().only(axis_bit(1)) : layer.matrix();
  entry.push(is_bias ? call.bias : call.weight, positions,
             [&pass = entry.pass(), part, positions](const Array& adjoint) { pass.add(part, positions, adjoint); });
}

void record(const Site& site, const kernels::GatherRows& call) {
  Entry entry(site);
  const Layer& layer = Layer::at(call.packed);
  const int last = call.domain.rank;
  const Slot weight = entry.input(layer.weight, along_axes({}, last, 0, last, layer.outputs));
  if (!weight) return;
  const Positions positions = Positions(site.joint).with_axis(layer.inputs);
  entry.push(call.out, positions,
             [&pass = entry.pass(), weight, positions, ids = entry.keep(0, call.ids),
              limit = layer.outputs](const Array& adjoint) {
               if (positions.is_empty()) return;
               pass.engine().run(
                   positions,
                   kernels::Scatter{{positions.domain(), 1, limit, adjoint.operand, pass.open(weight), ids.operand, {}},
                                    true});
             });
}

InnerLinear inner_call(const Site& site, const kernels::Linear& call) {
  InnerLinear inner{call, {}};
  inner.call.packed = inner_weight(call.packed);
  inner.call.biased = inner_weight(call.biased);
  if (!needs_argument(call.activation)) return inner;
  Site reading = site;
  reading.out = nullptr;
  Entry entry(reading);
  const LinearStep step(entry, site, call);
  if (!entry.has_gradient()) return inner;
  const Allocation memory = entry.pass().engine().allocate(Buffer::of(site.out)->count, call.out.type);
  inner.call.activation = Activation::none;
  inner.call.out.data = memory.data;
  inner.argument = {memory.storage, step.out};
  inner.argument.operand.data = memory.data;
  return inner;
}

void record(const Site& site, const kernels::Linear& call, InnerLinear inner) {
  Entry entry(site);
  LinearStep step(entry, site, call);
  if (!entry.has_gradient()) return;
  Pass& pass = entry.pass();
  const Positions results = step.results;
  const Operand out = step.out;
  step.activation = call.activation;
  if (needs_argument(call.activation)) {
    step.activated = std::move(inner.argument);
    const Array argument = pass.read(results, step.activated);
    const bool is_short = is_short_float(out.type);
    const Operand& value = is_short ? argument.operand : out;
    pass.map(results, formula_of(call.activation), value, pass.zero(value.type), {argument.operand});
    if (is_short && !results.is_empty()) pass.engine().run(results, kernels::Copy{results.domain(), out, value});
  } else if (call.activation != Activation::none) {
    step.activated = entry.keep_result(out);
  }
  if (step.weight) step.inputs = entry.keep(0, call.in);
  if (step.in) {
    const Layer& layer = Layer::at(call.packed);
    step.unpacked = layer.unpacked.lock();
    if (!step.unpacked) layer.unpacked = step.unpacked = std::make_shared<Array>();
  }
  entry.push(out, results, std::move(step));
}

}  // namespace axial::detail::tape
