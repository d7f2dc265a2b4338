// The reference multiplies by the whole Jacobian of each line, an entry at a time.
#include <cmath>

#include "../table.hpp"

namespace suite {
namespace {

struct NormToAdjoin {
  const char* name;
  Normalization kind;
  bool has_gain;
  bool has_bias;

  bool is_softmax() const { return kind == Normalization::softmax || kind == Normalization::log_softmax; }
};

constexpr NormToAdjoin norms_to_adjoin[] = {{"softmax", Normalization::softmax, false, false},
                                            {"log_softmax", Normalization::log_softmax, false, false},
                                            {"layer_norm", Normalization::layer_norm, false, false},
                                            {"layer_norm with gain and bias", Normalization::layer_norm, true, true},
                                            {"rms_norm with gain", Normalization::rms_norm, true, false},
                                            {"l2", Normalization::l2, false, false}};

/// What becomes of the adjoint of the input.
enum class InAdjoint : std::uint8_t { written, added, in_place, unwanted, declined };

/// The lines lie along c. The storages of a geometry are those of the adjoints, the input and the gain.
class NormAdjointCheck {
 public:
  NormAdjointCheck(Trial& trial, const NormToAdjoin& norm, const Element& element, const Geometry& is, InAdjoint way)
      : trial_(trial),
        norm_(norm),
        grid_(is.grid),
        way_(way),
        source_(trial.input("source", element, grid_, is.in)),
        gain_(trial.input("gain", element, grid_, is.other)),
        out_adjoint_(trial.input("out_adjoint", element, grid_, is.out)),
        in_adjoint_(way == InAdjoint::in_place ? out_adjoint_ : trial.input("in_adjoint", element, grid_, is.out)),
        gain_adjoint_(trial.input("gain_adjoint", element, grid_, is.other)),
        bias_adjoint_(trial.input("bias_adjoint", element, grid_, is.other)) {}

  void run() const {
    prepare_source();
    NormalizeAdjoint call{};
    call.kind = norm_.kind;
    call.domain = grid_.domain();
    call.axis = axis;
    call.epsilon = epsilon;
    (norm_.is_softmax() ? call.out : call.in) = source_.operand();
    call.out_adjoint = out_adjoint_.operand();
    call.adds = way_ == InAdjoint::added;
    if (way_ != InAdjoint::unwanted) call.in_adjoint = in_adjoint_.operand();
    if (norm_.has_gain) call.gain = gain_.operand();
    if (norm_.has_gain) call.gain_adjoint = gain_adjoint_.operand();
    if (norm_.has_bias) call.bias_adjoint = bias_adjoint_.operand();
    require(trial_.run(call) == (way_ != InAdjoint::declined), "the kernel takes adjacent lines, and only those");
    if (way_ == InAdjoint::declined) return;

    std::vector<Number> gain_sums(static_cast<std::size_t>(grid_.size(axis)));
    std::vector<Number> bias_sums = gain_sums;
    for (const Point& start : grid_.only(~axis_bit(axis))) expect_line(grid_.line(axis, start), gain_sums, bias_sums);
    const Number error = 16 * source_.element.epsilon * std::sqrt(Number(grid_.only(~axis_bit(axis)).count()));
    for (const Point& point : grid_.only(axis_bit(axis))) {
      if (norm_.has_gain) gain_adjoint_.expect(point, gain_adjoint_(point) + gain_sums[point.at[axis]], error);
      if (norm_.has_bias) bias_adjoint_.expect(point, bias_adjoint_(point) + bias_sums[point.at[axis]], error);
    }
  }

 private:
  static constexpr int axis = 2;
  /// Large enough to show if a kernel forgets it.
  static constexpr double epsilon = 0.0625;

  /// A norm gets a line with a large mean, and one within epsilon of 0. A softmax gets one that saw only minus
  /// infinities, and one that saw some.
  void prepare_source() const {
    for (const Point& point : grid_) {
      const std::int64_t line = point.at[1];
      const bool is_hidden = line == 1 || (line == 2 && point.at[axis] % 3 == 0);
      const Number logarithm = is_hidden ? -infinity : source_(point) - 2 - std::log(Number(grid_.size(axis)));
      if (norm_.is_softmax())
        source_.set(point, norm_.kind == Normalization::softmax ? std::exp(logarithm) : logarithm);
      else if (line == 1 || line == 2)
        source_.set(point, line == 1 ? source_(point) + 1000 : source_(point) / 4096);
    }
  }

  void expect_line(const std::vector<Point>& line, std::vector<Number>& gain_sums,
                   std::vector<Number>& bias_sums) const {
    const auto count = static_cast<Number>(line.size());
    const bool centers = norm_.kind == Normalization::layer_norm;
    const bool is_l2 = norm_.kind == Normalization::l2;
    Number mean = 0;
    for (const Point& point : line) mean += centers ? source_(point) / count : 0;
    std::vector<Number> storage;
    Number squares = 0;
    for (const Point& point : line) {
      const Number entry = norm_.kind == Normalization::log_softmax ? std::exp(source_(point)) : source_(point) - mean;
      storage.insert(storage.end(), {entry, out_adjoint_(point) * (norm_.has_gain ? gain_(point) : 1)});
      squares += entry * entry;
    }
    const Number divisor = is_l2 ? std::fmax(std::sqrt(squares), epsilon) : std::sqrt(squares / count + epsilon);
    const Number share = !is_l2 ? 1 / count : divisor > epsilon ? 1 : 0;

    const Number* const pairs = storage.data();
    const std::size_t size = line.size();
    for (std::size_t i = 0; i < size; ++i) {
      Number sum = way_ == InAdjoint::added ? in_adjoint_(line[i]) : 0;
      Number magnitude = 1;
      for (std::size_t j = 0; j < size; ++j) {
        // The slope of the result j by the input i.
        const Number own = i == j ? 1 : 0;
        const Number a = pairs[2 * i];
        const Number b = pairs[2 * j];
        const Number slope = norm_.kind == Normalization::softmax ? b * (own - a)
                             : norm_.kind == Normalization::log_softmax
                                 ? own - a
                                 : (own - (centers ? share : 0) - share * a * b / (divisor * divisor)) / divisor;
        sum += slope * pairs[2 * j + 1];
        magnitude += std::fabs(slope * pairs[2 * j + 1]) + (norm_.is_softmax() ? 0 : own * 4 / divisor);
      }
      if (way_ != InAdjoint::unwanted) in_adjoint_.expect(line[i], sum, 4 * source_.element.epsilon * magnitude);
      gain_sums[i] += out_adjoint_(line[i]) * pairs[2 * i] / divisor;
      bias_sums[i] += out_adjoint_(line[i]);
    }
  }

  Trial& trial_;
  const NormToAdjoin& norm_;
  const Grid& grid_;
  InAdjoint way_;
  Array source_;
  Array gain_;
  Array out_adjoint_;
  Array in_adjoint_;
  Array gain_adjoint_;
  Array bias_adjoint_;
};

}  // namespace

void add_normalization_adjoints(Table& table) {
  const Grid rows = Grid{3, 5, 19}.ragged('b', {5, 0, 2});
  const Grid columns = Grid{4, 3, 43}.ragged('c', {43, 0, 17, 3});
  for (const Element& element : elements()) {
    if (!element.is_float || is_short_float(element.type)) continue;
    for (const NormToAdjoin& norm : norms_to_adjoin) {
      const auto add = [&](const Geometry& is, InAdjoint way) {
        constexpr const char* ways[] = {"written", "added", "in place", "unwanted", "declined"};
        table.add("NormalizeAdjoint", element, norm.name, is,
                  [=, &norm, &element](Trial& trial) { NormAdjointCheck(trial, norm, element, is, way).run(); });
        table.note(ways[static_cast<int>(way)]);
      };
      for (const std::int64_t size : {1, 7, 16, 65}) add({{1, 4, size}, "abc", "abc", "c"}, InAdjoint::written);
      for (const InAdjoint way : {InAdjoint::written, InAdjoint::added, InAdjoint::in_place})
        add({columns, "abc", "bac+", "c"}, way);
      add({rows, "bac", "abc", "c"}, norm.has_gain ? InAdjoint::unwanted : InAdjoint::added);
      add({{2, 3, 5}, "abc", "acb", "c"}, InAdjoint::declined);
      add({{2, 3, 5}, "abc*", "abc", "c"}, InAdjoint::declined);
      if (norm.has_gain) add({{2, 3, 5}, "abc", "abc", "bc"}, InAdjoint::declined);
      if (!is_single(element) || !norm.has_bias) continue;
      // Sums over a long line, and over several windows of many lines.
      add({{1, 1, 1100}, "abc", "abc", "c"}, InAdjoint::written);
      add({Grid{3, 2000, 9}.ragged('b', {300, 0, 2000}), "abc", "abc", "c"}, InAdjoint::written);
    }
  }
}

}  // namespace suite
