// The step of `grouped_dot`. The rows are sorted by their matrix, and each group of them then takes two products.
#include <algorithm>

#include "entry.hpp"

namespace axial::detail::tape {
namespace {

Operand advanced(Operand operand, std::int64_t elements) {
  operand.data = static_cast<std::byte*>(operand.data) + elements * size_of(operand.type);
  return operand;
}

/// The operands in which a row is found.
enum RowPart { out_part, left_part, left_adjoint_part, right_part, id_part, row_part_count };

/// Where a row starts in each.
using RowOffsets = std::array<std::int64_t, row_part_count>;

std::vector<RowOffsets> list_rows(const Positions& rows, const std::array<const Operand*, row_part_count>& operands) {
  std::vector<RowOffsets> list;
  rows.for_each([&](const Point& point) {
    RowOffsets& offsets = list.emplace_back();
    for (std::size_t part = 0; part < offsets.size(); ++part) {
      for (int axis = 0; axis < rows.rank(); ++axis)
        offsets[part] += point.data()[axis] * operands[part]->strides[axis];
    }
  });
  return list;
}

/// The lowest and the highest offset of some rows.
std::pair<std::int64_t, std::int64_t> range_of(const std::vector<RowOffsets>& rows, RowPart part) {
  const auto [lowest, highest] = std::minmax_element(
      rows.begin(), rows.end(), [part](const RowOffsets& a, const RowOffsets& b) { return a[part] < b[part]; });
  return {(*lowest)[part], (*highest)[part]};
}

/// Moves each row's `right_part` to the matrix that its id names, and sorts by that. The `ids` may be on a device.
/// Returns false for an id that the forward pass has reported.
bool sort_by_matrix(const Engine& engine, std::vector<RowOffsets>& rows, const kernels::GroupedProduct& call) {
  const auto [lowest, highest] = range_of(rows, id_part);
  std::vector<std::int64_t> ids(static_cast<std::size_t>(highest - lowest + 1));
  engine.download(ids.data(), advanced(call.ids, lowest).data, ids.size() * sizeof(std::int64_t));
  for (RowOffsets& row : rows) {
    const std::int64_t id = ids.data()[row[id_part] - lowest];
    if (id < 0 || id >= call.limit) return false;
    row[right_part] += id * call.id_stride;
  }
  std::stable_sort(rows.begin(), rows.end(),
                   [](const RowOffsets& a, const RowOffsets& b) { return a[right_part] < b[right_part]; });
  return true;
}

/// The products have axes of their own: the depth, the call's columns, one more of size 1, and the sorted rows.
class SortedRows {
 public:
  SortedRows(const Pass& pass, const Positions& positions, int depth_axis, Axes column_axes,
             const std::vector<RowOffsets>& list)
      : pass_(pass), list_(list), sources_{depth_axis}, matrix_(line_of(positions.size(depth_axis))) {
    for (int axis = 0; axis < positions.rank(); ++axis) {
      if ((column_axes & axis_bit(axis)) == 0) continue;
      sources_.push_back(axis);
      matrix_ = matrix_.with_axis(positions.size(axis));
    }
    // A product must sum over some axis, even if there are no columns.
    matrix_ = matrix_.with_axis(1);
  }

  static constexpr Axes depth = axis_bit(0);
  Axes columns() const { return matrix_.all_axes() & ~depth; }
  Axes rows() const { return axis_bit(matrix_.rank()); }
  const Positions& matrix() const { return matrix_; }

  /// An operand of the call, with the strides of these axes.
  Operand renumbered(const Operand& operand) const {
    Operand result{operand.data, operand.type, {}};
    for (std::size_t i = 0; i < sources_.size(); ++i) result.strides[i] = operand.strides[sources_[i]];
    return result;
  }

  /// Dense rows, one after another, for that `part`.
  Array allocate(RowPart part, Type type) const {
    Operand order{};
    for (int axis = 0; axis <= matrix_.rank(); ++axis) order.strides[axis] = axis < matrix_.rank() ? 1 : 2;
    return pass_.dense(positions_of(part), type, &order);
  }

  /// Those from `first` on.
  Operand from(const Array& sorted, std::int64_t first) const {
    return advanced(sorted.operand, first * sorted.operand.strides[matrix_.rank()]);
  }

  /// In the type in which they are computed.
  Array gather(RowPart part, const Operand& operand) const {
    const Array sorted = allocate(part, operand.type);
    look_up<kernels::Gather>(part, sorted, operand);
    return pass_.read(positions_of(part), sorted);
  }

  /// A gather from the `operand` into `sorted`, or a scatter the other way.
  template <class Call>
  void look_up(RowPart part, const Array& sorted, const Operand& operand) const {
    const std::int64_t lowest = range_of(list_, part).first;
    std::vector<std::int64_t> offsets;
    offsets.reserve(list_.size());
    for (const RowOffsets& row : list_) offsets.push_back(row[part] - lowest);
    const Allocation memory = pass_.engine().allocate(static_cast<std::int64_t>(offsets.size()), Type::i64);
    pass_.engine().upload(memory.data, offsets.data(), offsets.size() * sizeof(std::int64_t));
    const Positions positions = positions_of(part);
    Call call{};
    call.domain = positions.domain();
    call.id_stride = 1;
    call.limit = kernels::no_limit;
    call.direct = sorted.operand;
    call.indexed = renumbered(advanced(operand, lowest));
    call.ids = {memory.data, Type::i64, {}};
    call.ids.strides[matrix_.rank()] = 1;
    pass_.engine().run(positions, call);
  }

 private:
  Positions positions_of(RowPart part) const {
    return matrix_.only(part == out_part ? columns() : depth).with_axis(static_cast<std::int64_t>(list_.size()));
  }

  const Pass& pass_;
  const std::vector<RowOffsets>& list_;
  /// The call's number of each axis.
  std::vector<int> sources_;
  Positions matrix_;
};

struct GroupedProductStep {
  Pass& pass;
  kernels::GroupedProduct call;
  Positions positions;
  Slot left;
  Slot right;
  /// What keeps the call's ids alive, and each factor if the other has a gradient.
  std::array<Array, 3> kept;

  void operator()(const Array& adjoint) const {
    if (positions.is_empty()) return;
    const Type type = adjoint.operand.type;
    const Axes columns = call.columns & ~positions.parent_axes();
    // Each row gets an adjoint of its own, even where several choices share one input.
    const Positions inputs = positions.only(~columns);
    const Array each = left ? pass.dense(inputs, type, &call.left) : Array{};
    std::vector<RowOffsets> rows = list_rows(inputs.only(~axis_bit(call.axis)),
                                             {&adjoint.operand, &call.left, &each.operand, &call.right, &call.ids});
    if (rows.empty() || !sort_by_matrix(pass.engine(), rows, call)) return;

    const SortedRows sorted(pass, positions, call.axis, columns, rows);
    const Axes out_axes = sorted.rows() | sorted.columns();
    const Axes left_axes = sorted.rows() | SortedRows::depth;
    const Axes right_axes = sorted.columns() | SortedRows::depth;
    const Array outs = sorted.gather(out_part, adjoint.operand);
    // Group by group, the inputs give way to their adjoints.
    const Array ins = right ? sorted.gather(left_part, call.left) : sorted.allocate(left_part, type);
    for (auto first = rows.begin(), end = first; first != rows.end(); first = end) {
      const std::int64_t offset = (*first)[right_part];
      end = std::find_if(first, rows.end(), [&](const RowOffsets& row) { return row[right_part] != offset; });
      const Positions product = sorted.matrix().with_axis(end - first);
      const Operand out = sorted.from(outs, first - rows.begin());
      const Operand in = sorted.from(ins, first - rows.begin());
      const Operand weight = sorted.renumbered(advanced(call.right, offset));
      pass.add_product({right.shadow, right.offset + offset, weight}, product, right_axes, in, left_axes, out,
                       out_axes);
      if (!left) continue;
      const Array matrix = pass.read(sorted.matrix(), {{}, weight});
      pass.engine().run(product, kernels::Product{product.domain(), out_axes, right_axes, sorted.columns(),
                                                  (end - first) * product.size(0), in, out, matrix.operand});
    }
    if (!left) return;
    sorted.look_up<kernels::Scatter>(left_adjoint_part, ins, each.operand);
    pass.add(left, inputs, each);
  }
};

}  // namespace

void record(const Site& site, const kernels::GroupedProduct& call) {
  Entry entry(site);
  const Slot left = entry.input(0, call.left);
  const Slot right = entry.input(1, call.right);
  if (!entry.has_gradient()) return;
  const Positions positions(site.joint);
  const std::array kept{right ? entry.keep(0, call.left) : Array{}, left ? entry.keep(1, call.right) : Array{},
                        entry.keep(2, call.ids)};
  entry.push(call.out, positions.only(~axis_bit(call.axis)),
             GroupedProductStep{entry.pass(), call, positions, left, right, kept});
}

}  // namespace axial::detail::tape
