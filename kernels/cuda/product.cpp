// `dot` and `nn::Linear`: finds the matrices of the valid entries. cuBLAS takes them where they lie if it can, and
// otherwise they are staged, all in one launch.
#include <axial/kernels/cuda/product.hpp>
#include <axial/kernels/cuda/runtime.hpp>
#include <axial/kernels/roles.hpp>
#include <cstdlib>
#include <optional>
#include <tuple>

#include "../cpu/matrix.hpp"
#include "blas.hpp"
#include "stage.hpp"

namespace axial::detail::kernels::cuda {
namespace {

using cpu::Offsets;

enum Slot { out_slot, left_slot, right_slot };

/// A product with this many multiplications fills a GPU.
constexpr double large_product = 5e8;

/// The first of a batch of matrices.
struct Matrices {
  void* data;
  std::int64_t offset;
  std::int64_t batch_stride;
  Offsets rows;
  Offsets columns;

  Matrices transposed() const { return {data, offset, batch_stride, columns, rows}; }

  /// Rows that are evenly spaced, with a stride in place of their list.
  Matrices run_of_rows(std::int64_t first, std::int64_t count) const {
    return {data, offset + rows[first], batch_stride, {count, count > 1 ? rows[first + 1] - rows[first] : 0}, columns};
  }

  Matrices with_even_rows() const {
    return rows.count > 0 && cpu::even_run(rows, rows, 0) == rows.count ? run_of_rows(0, rows.count) : *this;
  }

  /// The same, without the lists that a stride can replace.
  Matrices simplified() const { return with_even_rows().transposed().with_even_rows().transposed(); }
};

/// Collects the moves of one call, and gives each staged matrix its place.
class Stager {
 public:
  explicit Stager(Type type) : type_(type) {}

  /// A dense place for `count` matrices, whose moves go to `slot`.
  Panel stage(Slot slot, const Matrices& matrices, Type type, std::int64_t count) {
    const Offsets& rows = matrices.rows;
    const Offsets& columns = matrices.columns;
    if (rows.count > 1 && columns.count > 1 && std::abs(rows[1] - rows[0]) < std::abs(columns[1] - columns[0])) {
      return stage(slot, matrices.transposed(), type, count).transposed();
    }
    Move move = move_of(slot, matrices, type, matrices.batch_stride == 0 ? 1 : count);
    std::vector<Move>& moves = slot == out_slot ? outward_ : inward_;
    // An operand that many products share is staged once.
    if (slot != out_slot && last_[slot] && source_of(*last_[slot]) == source_of(move)) {
      move = *last_[slot];
    } else {
      move.staged = size_;
      size_ += move.batch_count * move.row_count * move.staged_row_stride;
      moves.push_back(move);
      last_[slot] = move;
    }
    return {nullptr, move.staged, move.batch_count > 1 ? move.row_count * move.staged_row_stride : 0,
            move.staged_row_stride, 1};
  }

  /// Has results finished where they lie.
  void finish_in_place(const Matrices& matrices, std::int64_t count) {
    outward_.push_back(move_of(out_slot, matrices, type_, count));
  }

  /// Makes the working memory, and moves the operands, of the type `from`, into it.
  Buffer move_in(Type from) {
    if (!table_.empty()) uploaded_ = Buffer(table_.data(), table_.size() * sizeof(std::int64_t));
    Buffer memory = size_ > 0 ? Buffer(static_cast<std::size_t>(size_ * size_of(type_))) : Buffer();
    cuda::stage(inward_, uploaded_.data<std::int64_t>(), from, memory.data(), type_);
    return memory;
  }

  void move_out(const Buffer& memory, const Finish& finish) const {
    unstage(outward_, uploaded_.data<std::int64_t>(), type_, memory.data(), finish);
  }

 private:
  static std::tuple<void*, std::array<std::int64_t, 8>> source_of(const Move& move) {
    return {move.data,
            {move.batch_stride, move.rows.stride, move.rows.list, move.columns.stride, move.columns.list,
             move.batch_count, move.row_count, move.column_count}};
  }

  Move move_of(Slot slot, const Matrices& matrices, Type type, std::int64_t count) {
    return {cpu::advance(matrices.data, type, matrices.offset),
            matrices.batch_stride,
            spacing_of(matrices.rows, last_lists_[slot][0]),
            spacing_of(matrices.columns, last_lists_[slot][1]),
            count,
            matrices.rows.count,
            matrices.columns.count,
            -1,
            cpu::round_up(matrices.columns.count, 16 / size_of(type_))};
  }

  /// Puts a list into the table, unless it is there at the place `last`.
  Spacing spacing_of(const Offsets& offsets, std::int64_t& last) {
    if (!offsets.list) return {offsets.stride, -1};
    const auto size = static_cast<std::int64_t>(table_.size());
    if (last + offsets.count > size || !std::equal(offsets.list, offsets.list + offsets.count, table_.begin() + last)) {
      last = size;
      table_.insert(table_.end(), offsets.list, offsets.list + offsets.count);
    }
    return {0, last};
  }

  Type type_;
  std::int64_t size_ = 0;
  std::vector<Move> inward_;
  std::vector<Move> outward_;
  std::vector<std::int64_t> table_;
  Buffer uploaded_;
  std::array<std::optional<Move>, 3> last_;
  std::int64_t last_lists_[3][2] = {};
};

/// The lengths of the runs in which the rows of `c` and `a` are evenly spaced, if a product for each is no loss: if
/// they are few, or large, or alike and so one batch. Otherwise none.
std::vector<std::int64_t> good_runs(const Matrices& c, const Matrices& a) {
  if (!c.rows.list && !a.rows.list) return {};
  std::vector<std::int64_t> runs;
  for (std::int64_t row = 0; row < c.rows.count; row += runs.back()) runs.push_back(cpu::even_run(c.rows, a.rows, row));
  const double work = static_cast<double>(c.rows.count * c.columns.count) * static_cast<double>(a.columns.count);
  const bool alike = runs.front() >= 32 && std::equal(runs.begin() + 1, runs.end(), runs.begin());
  if (runs.size() > 4 && !alike && work < large_product * static_cast<double>(runs.size())) return {};
  return runs;
}

class Plan {
 public:
  Plan(Type type, const Finish& finish, bool stages_all)
      : type_(type), finish_(finish), stages_all_(stages_all), stager_(type), products_(type) {}

  /// Adds `count` products `c = a * b`.
  void add(Matrices c, Matrices a, Matrices b, std::int64_t count) {
    if (c.rows.count == 0 || c.columns.count == 0) return;
    if (a.columns.count == 0) {
      has_empty_sum_ = true;
      if (finish_.changes()) stager_.finish_in_place(c, count);
      return;
    }
    c = c.simplified();
    a = a.simplified();
    b = b.simplified();
    if (!stages_all_ &&
        (split_rows(c, a, b, count) || split_rows(c.transposed(), b.transposed(), a.transposed(), count)))
      return;
    const Panel result = panel_of(out_slot, c, count);
    if (result.data && finish_.changes()) stager_.finish_in_place(c, count);
    const Panel left = panel_of(left_slot, a, count);
    products_.add(result, left, panel_of(right_slot, b, count), count, c.rows.count, c.columns.count, a.columns.count);
  }

  bool is_splintered() const { return products_.is_splintered(); }

  /// `out` is the whole dense result.
  void run(void* out, std::int64_t out_count) {
    if (has_empty_sum_) clear(out, static_cast<std::size_t>(out_count * size_of(type_)));
    const Buffer memory = stager_.move_in(type_);
    products_.run(memory.data());
    stager_.move_out(memory, finish_);
  }

 private:
  bool split_rows(const Matrices& c, const Matrices& a, const Matrices& b, std::int64_t count) {
    std::int64_t first = 0;
    for (const std::int64_t rows : good_runs(c, a)) {
      add(c.run_of_rows(first, rows), a.run_of_rows(first, rows), b, count);
      first += rows;
    }
    return first > 0;
  }

  Panel panel_of(Slot slot, const Matrices& matrices, std::int64_t count) {
    const Panel panel{matrices.data, matrices.offset, count > 1 ? matrices.batch_stride : 0, matrices.rows.stride,
                      matrices.columns.stride};
    const bool stays = !stages_all_ && !matrices.rows.list && !matrices.columns.list &&
                       suits_blas(panel, matrices.rows.count, matrices.columns.count);
    return stays ? panel : stager_.stage(slot, matrices, type_, count);
  }

  Type type_;
  Finish finish_;
  bool stages_all_;
  bool has_empty_sum_ = false;
  Stager stager_;
  Products products_;
};

/// Runs the products that `collect(plan)` adds.
template <class Collect>
void plan_and_run(const Operand& out, std::int64_t out_count, const Finish& finish, const Collect& collect) {
  Plan plan(out.type, finish, false);
  collect(plan);
  if (plan.is_splintered()) {
    plan = Plan(out.type, finish, true);
    collect(plan);
  }
  plan.run(out.data, out_count);
}

struct Layer {
  std::int64_t outputs = 0;
  Buffer weight;
  Buffer bias;
  Panel panel{};
};

/// A dense copy in `type` of a matrix with strides.
Buffer copy_of(const Operand& operand, std::int64_t rows, std::int64_t columns, Type type, Panel& panel) {
  if (!operand.data || rows * columns == 0) return {};
  Stager stager(type);
  panel = stager.stage(right_slot, {operand.data, 0, 0, {rows, operand.strides[0]}, {columns, operand.strides[1]}},
                       operand.type, 1);
  return stager.move_in(operand.type);
}

}  // namespace

bool multiply(const Product& call) {
  const Domain& domain = call.domain;
  const Roles roles = product_roles(call.left_axes, call.right_axes, call.summed, cpu::ParentsIn{domain});
  if ((roles.outer & call.summed) != 0) return false;
  const cpu::Nest nest(domain, roles.outer, {call.out.strides, call.left.strides, call.right.strides});
  cpu::OffsetLists rows(domain, roles.rows, {call.out.strides, call.left.strides});
  cpu::OffsetLists columns(domain, roles.columns, {call.out.strides, call.right.strides});
  cpu::OffsetLists depth(domain, roles.depth, {call.left.strides, call.right.strides});
  plan_and_run(call.out, call.out_count, {}, [&](Plan& plan) {
    cpu::Cursor cursor = nest.start();
    const auto add_run = [&](std::int64_t count) {
      for (cpu::OffsetLists* lists : {&rows, &columns, &depth}) lists->update(cursor.point);
      const auto matrices = [&](const Operand& operand, Slot slot, const Offsets& down, const Offsets& across) {
        return Matrices{operand.data, cursor.offsets[slot], count > 1 ? nest.column_stride(slot) : 0, down, across};
      };
      plan.add(matrices(call.out, out_slot, rows[0], columns[0]), matrices(call.left, left_slot, rows[1], depth[0]),
               matrices(call.right, right_slot, depth[1], columns[1]), count);
    };
    if (nest.ends_in(cpu::parents_of(domain, cpu::all_axes(domain))))
      nest.for_each_point(cursor, {}, [&] { add_run(1); });
    else
      nest.for_each_run(cursor, {}, add_run);
  });
  return true;
}

Weight pack(const PackWeight& call) {
  auto layer = std::make_shared<Layer>();
  layer->outputs = call.domain.axes[1].size;
  layer->bias = copy_of(call.bias, 1, layer->outputs, call.type, layer->panel);
  layer->weight = copy_of(call.weight, call.domain.axes[0].size, layer->outputs, call.type, layer->panel);
  return layer;
}

void unpack(const UnpackWeight& call, const Weight& weight) {
  const auto& layer = *static_cast<const Layer*>(weight.get());
  const auto move_out = [](const Operand& to, const Buffer& from, int outer, std::int64_t rows, std::int64_t columns,
                           std::int64_t pitch) {
    if (!to.data || !from.data()) return;
    check_reachable(from.data());
    unstage({{to.data, 0, {to.strides[outer], -1}, {to.strides[1 - outer], -1}, 1, rows, columns, 0, pitch}}, nullptr,
            to.type, from.data(), {});
  };
  const std::int64_t inputs = call.domain.axes[0].size;
  if (layer.panel.column_stride == 1)
    move_out(call.weight, layer.weight, 0, inputs, layer.outputs, layer.panel.row_stride);
  else
    move_out(call.weight, layer.weight, 1, layer.outputs, inputs, layer.panel.column_stride);
  move_out(call.bias, layer.bias, 0, 1, layer.outputs, 0);
}

void multiply(const Linear& call, const Weight& weight) {
  const auto& layer = *static_cast<const Layer*>(weight.get());
  for (const Buffer* buffer : {&layer.weight, &layer.bias}) {
    if (buffer->data()) check_reachable(buffer->data());
  }
  const Axes row_axes = cpu::all_axes(call.domain) & ~axis_bit(call.axis);
  const std::int64_t inputs = call.domain.axes[call.axis].size;
  cpu::OffsetLists rows(call.domain, row_axes, {call.out.strides, call.in.strides});
  rows.update({});
  plan_and_run(
      call.out, count_of(call.domain, row_axes) * layer.outputs, {layer.bias.data(), call.activation}, [&](Plan& plan) {
        plan.add(
            {call.out.data, 0, 0, rows[0], {layer.outputs, 1}},
            {call.in.data, 0, 0, rows[1], {inputs, call.in.strides[call.axis]}},
            {layer.weight.data(), 0, 0, {inputs, layer.panel.row_stride}, {layer.outputs, layer.panel.column_stride}},
            1);
      });
}

}  // namespace axial::detail::kernels::cuda
