#include <algorithm>
#include <axial/backend/trace/flops.hpp>
#include <axial/shape/print.hpp>
#include <cctype>
#include <numeric>

#include "backend/recording.hpp"

namespace axial::detail::trace {
namespace {

std::int64_t times(std::int64_t a, std::int64_t b) { return __builtin_mul_overflow(a, b, &a) ? INT64_MAX : a; }

std::string names_of(const Dims& dims, AxisBits axes) {
  std::string names;
  for (int axis = 0; axis < dims.rank(); ++axis) {
    if ((axes & bit(axis)) != 0) names += (names.empty() ? "" : ", ") + type_in(dims.name(axis)());
  }
  return names;
}

Work along(const Dims& joint, AxisBits axes, double flops_each) {
  const std::int64_t positions = valid_count(joint);
  return {positions, flops_each * static_cast<double>(positions), false, names_of(joint, axes)};
}

}  // namespace

std::int64_t valid_count(const Dims& dims) {
  AxisBits parents = 0;
  for (int axis = 0; axis < dims.rank(); ++axis) parents |= dims.lengths(axis) ? dims.info(axis).parent_bits : 0;
  std::int64_t total = 0;
  Point point{};
  dims.for_each_point(parents, point, [&] {
    std::int64_t count = dims.is_valid(point, parents) ? 1 : 0;
    for (int axis = 0; axis < dims.rank(); ++axis)
      count = times(count, (parents & bit(axis)) != 0 ? 1 : dims.length(axis, point));
    total += std::min(count, INT64_MAX - total);
  });
  return total;
}

FormPtr form_of(const Dims& dims, std::string element, std::size_t element_size) {
  Form form{std::move(element), static_cast<std::int64_t>(element_size), {}, 1,
            valid_count(dims),  describe(dims, Notation::drawn)};
  for (int axis = 0; axis < dims.rank(); ++axis) {
    const AxisInfo& info = dims.info(axis);
    form.axes.push_back(
        {info.name, dims.size(axis), info.size_slot < 0, info.table_slot < 0 ? nullptr : dims.table(axis)});
    form.padded = times(form.padded, dims.size(axis));
  }
  return std::make_shared<const Form>(std::move(form));
}

Work work_of(const kernels::Copy& /*call*/, const Dims& joint) { return {valid_count(joint), 0, true}; }
Work work_of(const kernels::Reduce& call, const Dims& joint) { return along(joint, call.gone, 1); }
Work work_of(const kernels::Normalize& call, const Dims& joint) { return along(joint, bit(call.axis), 5); }
Work work_of(const kernels::Product& call, const Dims& joint) { return along(joint, call.summed, 2); }
Work work_of(const kernels::Lookup& /*call*/, const Dims& joint) { return along(joint, 0, 0); }
Work work_of(const kernels::Scan& call, const Dims& joint) { return along(joint, bit(call.axis), 1); }
Work work_of(const kernels::TopK& call, const Dims& joint) { return along(joint, bit(call.axis), 0); }
Work work_of(const kernels::GroupedProduct& call, const Dims& joint) { return along(joint, bit(call.axis), 2); }
Work work_of(const kernels::DrawTokens& call, const Dims& joint) { return along(joint, bit(call.axis), 5); }

Work work_of(const kernels::Attention& call, const Dims& joint) {
  const auto size_of = [&](AxisBits axes) {
    double size = 1;
    for (int axis = 0; axis < joint.rank(); ++axis)
      size *= (axes & bit(axis)) != 0 ? static_cast<double>(joint.size(axis)) : 1;
    return size;
  };
  const double each_score = 2 * size_of(bit(call.depth_axis)) + 5 + 2 * size_of(call.value_axes);
  const kernels::PackedSequences& sequences = call.sequences;
  double seen = 1;
  if (sequences.count > 1) {
    seen = std::inner_product(sequences.query_lengths, sequences.query_lengths + sequences.count, sequences.key_lengths,
                              0.0) /
           std::max(1.0, size_of(bit(sequences.axis) | bit(call.key_axis)));
  }
  const std::int64_t longest = sequences.count > 1 ? sequences.longest_keys : joint.size(call.key_axis);
  if (call.window < longest) seen *= static_cast<double>(call.window) / static_cast<double>(longest);
  return along(joint, bit(call.key_axis),
               seen * each_score / std::max(1.0, size_of(bit(call.depth_axis) | call.value_axes)));
}

Work work_of(const kernels::Linear& call, const Dims& joint, std::int64_t outputs) {
  constexpr const char* activations[] = {"", "relu", "gelu", "gelu_tanh", "silu", "sigmoid", "tanh"};
  const std::int64_t positions = times(valid_count(joint), outputs);
  return {positions, 2 * static_cast<double>(positions), false, activations[static_cast<int>(call.activation)]};
}

Work work_of(const Signature* functions, int count, const Dims& joint) {
  Work work{valid_count(joint)};
  work.flops = count * static_cast<double>(work.positions);
  for (int i = 0; i < count; ++i) {
    std::string name = type_in(functions[i]());
    name = name.substr(0, name.find('<'));
    name[0] = static_cast<char>(std::tolower(name[0]));
    work.detail += (i > 0 ? ", " : "") + name;
  }
  return work;
}

}  // namespace axial::detail::trace
