// `dot`: finds the matrices of the valid entries. If there are many, cuBLAS takes them where they lie if it can, and
// otherwise they are staged, all in one launch.
#include <axial/backend/cuda/product.hpp>
#include <axial/backend/cuda/runtime.hpp>
#include <axial/backend/matrix_roles.hpp>
#include <cstdlib>
#include <optional>
#include <tuple>

#include "blas.hpp"
#include "common/address.hpp"
#include "common/offsets.hpp"
#include "grouped_product.hpp"
#include "single_product.hpp"
#include "stage.hpp"

namespace axial::detail::kernels::cuda {
namespace {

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
    return rows.count > 0 && even_run(rows, rows, 0) == rows.count ? run_of_rows(0, rows.count) : *this;
  }

  /// The same, without the lists that a stride can replace.
  Matrices simplified() const { return with_even_rows().transposed().with_even_rows().transposed(); }
};

/// The first of 1, 2, 3, 4, 6, 8, 12, 16, 24 and so on that is at least `size`. Many lengths have few of these.
std::int64_t size_class(std::int64_t size) { return round_up(size, std::int64_t{1} << std::max(log2_up(size) - 2, 0)); }

/// Collects the moves of one call, and gives each staged matrix its place.
class Stager {
 public:
  explicit Stager(Type type) : type_(type) {}

  /// A dense place for `count` matrices of `height` by `width`, whose moves go to `slot`. What `matrices` leave of it
  /// is zeros.
  Panel stage(Slot slot, const Matrices& matrices, std::int64_t height, std::int64_t width, std::int64_t count) {
    const Offsets& rows = matrices.rows;
    const Offsets& columns = matrices.columns;
    if (rows.count > 1 && columns.count > 1 && std::abs(rows[1] - rows[0]) < std::abs(columns[1] - columns[0])) {
      return stage(slot, matrices.transposed(), width, height, count).transposed();
    }
    Move move = move_of(slot, matrices, matrices.batch_stride == 0 ? 1 : count);
    move.staged_row_stride = pitch_of(width, type_);
    move.staged_batch_stride = height * move.staged_row_stride;
    has_gaps_ = has_gaps_ || (slot != out_slot && (height > rows.count || width > columns.count));
    std::vector<Move>& moves = slot == out_slot ? outward_ : inward_;
    // An operand that many products share is staged once.
    if (slot != out_slot && last_[slot] && source_of(*last_[slot]) == source_of(move)) {
      move = *last_[slot];
    } else {
      move.staged = size_;
      size_ += move.batch_count * move.staged_batch_stride;
      moves.push_back(move);
      last_[slot] = move;
    }
    return {nullptr, move.staged, move.batch_count > 1 ? move.staged_batch_stride : 0, move.staged_row_stride, 1};
  }

  /// Makes the working memory, and moves the operands into it.
  Buffer move_in() {
    if (!table_.empty()) uploaded_ = Buffer(table_.data(), table_.size() * sizeof(std::int64_t));
    Buffer memory = size_ > 0 ? Buffer(static_cast<std::size_t>(size_ * size_of(type_))) : Buffer();
    if (has_gaps_) clear(memory.data(), memory.size());
    cuda::stage(inward_, uploaded_.data<std::int64_t>(), type_, memory.data());
    return memory;
  }

  void move_out(const Buffer& memory) const { unstage(outward_, uploaded_.data<std::int64_t>(), type_, memory.data()); }

 private:
  static std::tuple<void*, std::array<std::int64_t, 10>> source_of(const Move& move) {
    return {move.data,
            {move.batch_stride, move.rows.stride, move.rows.list, move.columns.stride, move.columns.list,
             move.batch_count, move.row_count, move.column_count, move.staged_row_stride, move.staged_batch_stride}};
  }

  Move move_of(Slot slot, const Matrices& matrices, std::int64_t count) {
    Move move{};
    move.data = advance(matrices.data, type_, matrices.offset);
    move.batch_stride = matrices.batch_stride;
    move.rows = spacing_of(matrices.rows, last_lists_[slot][0]);
    move.columns = spacing_of(matrices.columns, last_lists_[slot][1]);
    move.batch_count = count;
    move.row_count = matrices.rows.count;
    move.column_count = matrices.columns.count;
    return move;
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
  bool has_gaps_ = false;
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
  for (std::int64_t row = 0; row < c.rows.count; row += runs.back()) runs.push_back(even_run(c.rows, a.rows, row));
  const double work = static_cast<double>(c.rows.count * c.columns.count) * static_cast<double>(a.columns.count);
  const bool alike = runs.front() >= 32 && std::equal(runs.begin() + 1, runs.end(), runs.begin());
  if (runs.size() > 4 && !alike && work < large_product * static_cast<double>(runs.size())) return {};
  return runs;
}

class Plan {
 public:
  /// With `stages_all`, each matrix is staged, and made up to the class of its size.
  Plan(Type type, bool stages_all) : type_(type), stages_all_(stages_all), stager_(type), products_(type) {}

  /// Adds `count` products `c = a * b`.
  void add(Matrices c, Matrices a, Matrices b, std::int64_t count) {
    if (c.rows.count == 0 || c.columns.count == 0) return;
    if (a.columns.count == 0) {
      has_empty_sum_ = true;
      return;
    }
    c = c.simplified();
    a = a.simplified();
    b = b.simplified();
    if (!stages_all_ &&
        (split_rows(c, a, b, count) || split_rows(c.transposed(), b.transposed(), a.transposed(), count)))
      return;
    const auto size_of_side = [&](const Offsets& side) { return stages_all_ ? size_class(side.count) : side.count; };
    const std::int64_t rows = size_of_side(c.rows);
    const std::int64_t columns = size_of_side(c.columns);
    const std::int64_t depth = size_of_side(a.columns);
    const Panel result = panel_of(out_slot, c, rows, columns, count);
    const Panel left = panel_of(left_slot, a, rows, depth, count);
    products_.add(result, left, panel_of(right_slot, b, depth, columns, count), count, rows, columns, depth);
  }

  /// Adds a product whose rows are scattered. They are staged, and made up to the class of their number, so that many
  /// such products share a call of cuBLAS. `b` stays where it lies if it can.
  void add_gathered(const Matrices& c, const Matrices& a, const Matrices& b) {
    const std::int64_t rows = size_class(c.rows.count);
    const std::int64_t columns = c.columns.count;
    const std::int64_t depth = a.columns.count;
    const Panel result = stager_.stage(out_slot, c.simplified(), rows, columns, 1);
    const Panel left = stager_.stage(left_slot, a.simplified(), rows, depth, 1);
    products_.add(result, left, panel_of(right_slot, b.simplified(), depth, columns, 1), 1, rows, columns, depth);
  }

  bool needs_many_calls() const { return products_.needs_many_calls(); }

  /// `out` is the whole dense result.
  void run(void* out, std::int64_t out_count) {
    if (has_empty_sum_) clear(out, static_cast<std::size_t>(out_count * size_of(type_)));
    const Buffer memory = stager_.move_in();
    products_.run(memory.data());
    stager_.move_out(memory);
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

  Panel panel_of(Slot slot, const Matrices& matrices, std::int64_t height, std::int64_t width, std::int64_t count) {
    const Panel panel{matrices.data, matrices.offset, count > 1 ? matrices.batch_stride : 0, matrices.rows.stride,
                      matrices.columns.stride};
    const bool stays = !stages_all_ && !matrices.rows.list && !matrices.columns.list &&
                       suits_blas(panel, matrices.rows.count, matrices.columns.count);
    return stays ? panel : stager_.stage(slot, matrices, height, width, count);
  }

  Type type_;
  bool stages_all_;
  bool has_empty_sum_ = false;
  Stager stager_;
  Products products_;
};

/// Runs the products that `collect(plan)` adds.
template <class Collect>
void plan_and_run(const Operand& out, std::int64_t out_count, const Collect& collect) {
  Plan plan(out.type, false);
  collect(plan);
  if (plan.needs_many_calls()) {
    plan = Plan(out.type, true);
    collect(plan);
  }
  plan.run(out.data, out_count);
}

/// Whether `axes` have one position, and no padding.
bool is_single(const Domain& domain, Axes axes) {
  for (int axis = 0; axis < domain.rank; ++axis) {
    if ((axes & axis_bit(axis)) != 0 && (domain.axes[axis].size != 1 || domain.axes[axis].lengths)) return false;
  }
  return true;
}

void multiply_single(const Product& call, const Domains& domains, const Roles& roles) {
  const Numbering rows = number_with_some_padding(domains, roles.rows, call.out, call.left);
  const Numbering columns = number_with_some_padding(domains, roles.columns, call.out, call.right);
  // The larger input decides the order of the depth, so that it is the one to stay in place.
  const int left = rows.count() >= columns.count() ? 0 : 1;
  const Numbering depth =
      number_valid(domains, roles.depth, left == 0 ? call.left : call.right, left == 0 ? call.right : call.left);
  const Type type = call.out.type;
  multiply_walked({call.out.data, type, rows.walks[0], columns.walks[0]},
                  {call.left.data, type, rows.walks[1], depth.walks[left]},
                  {call.right.data, type, depth.walks[1 - left], columns.walks[1]}, {});
}

}  // namespace

bool multiply(const Product& call, const Domain& on_device) {
  const Domain& domain = call.domain;
  const Roles roles = product_roles(call.left_axes, call.right_axes, call.summed, ParentsIn{domain});
  if (is_single(domain, roles.outer)) {
    multiply_single(call, {domain, on_device}, roles);
    return true;
  }
  if ((roles.outer & call.summed) != 0) return false;
  const Nest nest(domain, roles.outer, {call.out.strides, call.left.strides, call.right.strides});
  OffsetLists rows(domain, roles.rows, {call.out.strides, call.left.strides});
  OffsetLists columns(domain, roles.columns, {call.out.strides, call.right.strides});
  OffsetLists depth(domain, roles.depth, {call.left.strides, call.right.strides});
  plan_and_run(call.out, call.out_count, [&](Plan& plan) {
    kernels::Cursor cursor = nest.start();
    const auto add_run = [&](std::int64_t count) {
      for (OffsetLists* lists : {&rows, &columns, &depth}) lists->update(cursor.point);
      const auto matrices = [&](const Operand& operand, Slot slot, const Offsets& down, const Offsets& across) {
        return Matrices{operand.data, cursor.offsets[slot], count > 1 ? nest.column_stride(slot) : 0, down, across};
      };
      plan.add(matrices(call.out, out_slot, rows[0], columns[0]), matrices(call.left, left_slot, rows[1], depth[0]),
               matrices(call.right, right_slot, depth[1], columns[1]), count);
    };
    if (nest.ends_in(parents_of(domain, all_axes(domain))))
      nest.for_each_point(cursor, {}, [&] { add_run(1); });
    else
      nest.for_each_run(cursor, {}, add_run);
  });
  return true;
}

void multiply_groups(const GroupedProduct& call, const Routes& routes) {
  Plan plan(call.out.type, false);
  for (const RouteGroup& group : routes.groups()) {
    plan.add_gathered({call.out.data, 0, 0, group.out_rows, routes.out_columns()},
                      {call.left.data, 0, 0, group.left_rows, routes.left_depth()},
                      {call.right.data, group.right, 0, routes.right_depth(), routes.right_columns()});
  }
  plan.run(nullptr, 0);
}

}  // namespace axial::detail::kernels::cuda
