// `dot` and `nn::Linear`: sorts the axes of a contraction into rows, columns, depth and a loop over matrices.
#include <axial/backend/host/evaluator.hpp>
#include <axial/backend/matrix_roles.hpp>
#include <cstring>
#include <variant>

#include "gemm.hpp"
#include "move.hpp"

namespace axial::detail::kernels::cpu {
namespace {

enum Slot { out_slot, left_slot, right_slot };

/// Float sums deeper than this are finished in doubles.
constexpr std::int64_t deepest_float_sum = 65536;

/// Calls `visit(out, left, right, offset)` for the matrices in `window`. `out` starts at `offset` in the result.
template <class Visit>
void for_each_matrix(const Product& call, const Roles& roles, const Nest& nest, const Window& window, Visit visit) {
  OffsetLists rows(call.domain, roles.rows, {call.out.strides, call.left.strides});
  OffsetLists columns(call.domain, roles.columns, {call.out.strides, call.right.strides});
  OffsetLists depth(call.domain, roles.depth, {call.left.strides, call.right.strides});
  Cursor cursor = nest.start();
  nest.for_each_point(cursor, window, [&] {
    for (OffsetLists* lists : {&rows, &columns, &depth}) lists->update(cursor.point);
    const auto matrix = [&](const Operand& operand, Slot slot, const Offsets& down, const Offsets& across) {
      return Matrix{address(operand, cursor.offsets[slot]), operand.type, down, across};
    };
    visit(matrix(call.out, out_slot, rows[0], columns[0]), matrix(call.left, left_slot, rows[1], depth[0]),
          matrix(call.right, right_slot, depth[1], columns[1]), cursor.offsets[out_slot]);
  });
}

/// Integers wrap around. They are rare in models, and get a plain loop.
void multiply_integers(const Matrix& c, const Matrix& a, const Matrix& b) {
  const std::int64_t depth = a.columns.count;
  const std::int64_t columns = c.columns.count;
  const Scratch<std::int64_t> left(depth);
  const Scratch<std::int64_t> right(columns * depth);
  move_matrix(dense_matrix(right.data(), columns, depth, depth), b.transposed());
  for (std::int64_t i = 0; i < c.rows.count; ++i) {
    move_matrix(dense_matrix(left.data(), 1, depth, depth), a.row_range(i, 1));
    for (std::int64_t j = 0; j < columns; ++j) {
      std::uint64_t total = 0;
      for (std::int64_t k = 0; k < depth; ++k) total += fn::wrapping(left[k]) * fn::wrapping(right[j * depth + k]);
      static_cast<std::int64_t*>(c.data)[c.rows[i] + c.columns[j]] = static_cast<std::int64_t>(total);
    }
  }
}

/// Adds partial products, computed in `T`, to `Wide` totals.
template <class T, class Wide>
void multiply_in_parts(const Product& call, const Roles& roles, const Nest& nest) {
  const Scratch<Wide> totals(call.out_count);
  std::fill_n(totals.data(), call.out_count, Wide{0});
  Scratch<T> part;
  for_each_matrix(call, roles, nest, {}, [&](const Matrix& c, const Matrix& a, const Matrix& b, std::int64_t offset) {
    const std::int64_t columns = c.columns.count;
    const Matrix product = dense_matrix(part.reserve(c.rows.count * columns), c.rows.count, columns, columns);
    for (std::int64_t k = 0; k < a.columns.count; k += deepest_float_sum) {
      const std::int64_t deep = std::min(deepest_float_sum, a.columns.count - k);
      if constexpr (std::is_integral_v<T>)
        multiply_integers(product, a.column_range(k, deep), b.row_range(k, deep));
      else
        multiply<T>(product, a.column_range(k, deep), b.row_range(k, deep));
      for (std::int64_t i = 0; i < c.rows.count; ++i) {
        for (std::int64_t j = 0; j < columns; ++j) {
          Wide& total = totals[offset + c.rows[i] + c.columns[j]];
          total = fn::Add::scalar<Wide>(total, part[i * columns + j]);
        }
      }
    }
  });
  convert(call.out.data, call.out.type, totals.data(), type_of<Wide>, call.out_count);
}

template <class T>
RowFunction activation_function(Activation activation) {
  switch (activation) {
    case Activation::relu: return row_function<Apply<fn::Relu, Input<T>>>();
    case Activation::gelu: return row_function<Apply<fn::Gelu, Input<T>>>();
    case Activation::gelu_tanh: return row_function<Apply<fn::GeluTanh, Input<T>>>();
    case Activation::silu: return row_function<Apply<fn::Silu, Input<T>>>();
    case Activation::sigmoid: return row_function<Apply<fn::Sigmoid, Input<T>>>();
    case Activation::tanh: return row_function<Apply<fn::Tanh, Input<T>>>();
    default: return nullptr;
  }
}

/// Many published weights were trained in 16 bits. If every bit of a large one survives the way there and back, half
/// the memory gives the same results, and a product of few rows, which waits for memory, takes half the time.
bool is_better_as_half(const Matrix& weight) {
  const Matrix lines = weight.columns.is_adjacent() ? weight : weight.transposed();
  const std::int64_t count = lines.columns.count;
  if (weight.type != Type::f32 || !product_loops<float>().reading(Type::f16) || lines.rows.count * count < 1 << 16)
    return false;
  const Scratch<float> values(2 * count);
  const Scratch<Half> halves(count);
  for (std::int64_t line = 0; line < lines.rows.count; ++line) {
    move_matrix(dense_matrix(values.data(), 1, count, count), lines.row_range(line, 1));
    convert(halves.data(), Type::f16, values.data(), Type::f32, count);
    convert(values.data() + count, Type::f32, halves.data(), Type::f16, count);
    if (std::memcmp(values.data(), values.data() + count, static_cast<std::size_t>(count) * sizeof(float)) != 0)
      return false;  // NOLINT: bits are meant
  }
  return true;
}

template <class T>
struct Layer {
  Panels<T> weight;
  Scratch<T> bias;
};

struct PackedWeight {
  std::int64_t outputs = 0;
  std::variant<Layer<float>, Layer<double>> layer;
};

}  // namespace

void run(const Product& call) {
  if (call.out_count == 0) return;
  const Roles roles = product_roles(call.left_axes, call.right_axes, call.summed, ParentsIn{call.domain});
  const Nest nest(call.domain, roles.outer, {call.out.strides, call.left.strides, call.right.strides});
  if (!is_float(call.out.type)) return multiply_in_parts<std::int64_t, std::int64_t>(call, roles, nest);
  with_computed_float(call.out.type, [&](auto zero) {
    using T = decltype(zero);
    if ((roles.outer & call.summed) != 0 || volume(call.domain, call.summed) > deepest_float_sum) {
      return multiply_in_parts<T, double>(call, roles, nest);
    }
    // Many matrices are shared out among the threads; a few are each multiplied by all of them.
    const bool many = volume(call.domain, roles.outer) >= 2 * thread_limit();
    parallel(nest, many ? product_cost(volume(call.domain, all_axes(call.domain))) : 0, out_slot,
             [&](const Window& window) {
               for_each_matrix(
                   call, roles, nest, window,
                   [](const Matrix& c, const Matrix& a, const Matrix& b, std::int64_t) { multiply<T>(c, a, b); });
             });
  });
}

Weight run(const PackWeight& call) {
  auto packed = std::make_shared<PackedWeight>();
  const std::int64_t inputs = call.domain.axes[0].size;
  const std::int64_t outputs = packed->outputs = call.domain.axes[1].size;
  with_computed_float(call.type, [&](auto zero) {
    using T = decltype(zero);
    Layer<T>& layer = packed->layer.emplace<Layer<T>>();
    const Operand& weight = call.weight;
    const Matrix matrix{weight.data, weight.type, {inputs, weight.strides[0]}, {outputs, weight.strides[1]}};
    layer.weight.pack(matrix, is_short_float(weight.type) ? weight.type
                              : is_better_as_half(matrix) ? Type::f16
                                                          : type_of<T>);
    if (!call.bias.data) return;
    move_run(layer.bias.reserve(outputs), type_of<T>, 1, call.bias.data, call.bias.type, call.bias.strides[1], outputs);
  });
  return packed;
}

void run(const UnpackWeight& call) {
  const auto& weight = *static_cast<const PackedWeight*>(call.packed);
  const Operand& out = call.weight;
  std::visit(
      [&](const auto& layer) {
        const Type type = type_of<std::remove_pointer_t<decltype(layer.bias.data())>>;
        if (out.data)
          layer.weight.unpack(
              {out.data, out.type, {call.domain.axes[0].size, out.strides[0]}, {weight.outputs, out.strides[1]}});
        if (call.bias.data && layer.bias.data())
          move_run(call.bias.data, call.bias.type, 1, layer.bias.data(), type, 1, weight.outputs);
      },
      weight.layer);
}

void run(const Linear& call) {
  const auto& weight = *static_cast<const PackedWeight*>(call.packed);
  OffsetLists rows(call.domain, all_axes(call.domain) & ~axis_bit(call.axis), {call.out.strides, call.in.strides});
  rows.update({});
  const Matrix c{call.out.data, call.out.type, rows[0], {weight.outputs, 1}};
  const Matrix a{call.in.data, call.in.type, rows[1], {call.domain.axes[call.axis].size, call.in.strides[call.axis]}};
  with_computed_float(call.in.type, [&](auto zero) {
    using T = decltype(zero);
    const auto& layer = std::get<Layer<T>>(weight.layer);
    multiply<T>(c, a, layer.weight, {layer.bias.data(), activation_function<T>(call.activation)});
  });
}

}  // namespace axial::detail::kernels::cpu
