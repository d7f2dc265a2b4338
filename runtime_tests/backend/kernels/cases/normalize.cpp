#include <cmath>

#include "../table.hpp"

namespace suite {
namespace {

struct Norm {
  const char* name;
  Normalization kind;
  bool has_gain;
  bool has_bias;

  bool is_softmax() const { return kind == Normalization::softmax || kind == Normalization::log_softmax; }
};

constexpr Norm norms[] = {{"softmax", Normalization::softmax, false, false},
                          {"log_softmax", Normalization::log_softmax, false, false},
                          {"layer_norm", Normalization::layer_norm, false, false},
                          {"layer_norm with gain and bias", Normalization::layer_norm, true, true},
                          {"rms_norm", Normalization::rms_norm, false, false},
                          {"rms_norm with gain", Normalization::rms_norm, true, false},
                          {"l2", Normalization::l2, false, false}};

/// Large enough to show if a kernel forgets it.
constexpr double norm_epsilon = 0.0625;

enum class Lines : std::uint8_t { random, in_place, extreme };

/// Gives the first lines along c what a careless kernel gets wrong.
void put_extreme_lines(const Array& in, const Norm& norm) {
  for (const Point& point : in.grid) {
    const std::int64_t line = point.at[1];
    if (line == 0) in.set(point, in(point) + 1000);
    if (line == 1) in.set(point, norm.is_softmax() ? -infinity : 0);
    if (line == 2 && point.at[2] == 5) in.set(point, not_a_number);
    if (line == 3 && point.at[2] % 3 == 0 && norm.is_softmax()) in.set(point, -infinity);
  }
}

void expect_softmax(const Array& out, const Array& in, const std::vector<Point>& line, bool takes_logarithm) {
  Number top = -infinity;
  for (const Point& point : line) top = std::fmax(top, in(point));
  Number total = 0;
  for (const Point& point : line) total += in(point) == -infinity ? 0 : std::exp(in(point)-top);
  const Number epsilon = in.element.computed().epsilon;
  for (const Point& point : line) {
    const Number logarithm = total == 0 ? -infinity : in(point)-top - std::log(total);
    const Number value = takes_logarithm ? logarithm : std::exp(logarithm);
    out.expect(point, value, epsilon * (takes_logarithm ? 4 + 2 * std::fabs(value) : 8 * value));
  }
}

void expect_norm(const Array& out, const Array& in, const Array& gain, const Array& bias,
                 const std::vector<Point>& line, const Norm& norm) {
  const auto count = static_cast<Number>(line.size());
  Number mean = 0;
  for (const Point& point : line) mean += norm.kind == Normalization::layer_norm ? in(point) / count : 0;
  Number squares = 0;
  for (const Point& point : line) squares += (in(point)-mean) * (in(point)-mean);
  const Number root = std::sqrt(squares);
  const Number divisor = norm.kind != Normalization::l2 ? std::sqrt(squares / count + norm_epsilon)
                         : root < norm_epsilon          ? norm_epsilon
                                                        : root;
  const Number epsilon = in.element.computed().epsilon;
  for (const Point& point : line) {
    const Number scaled = (in(point)-mean) / divisor * (norm.has_gain ? gain(point) : 1);
    const Number value = scaled + (norm.has_bias ? bias(point) : 0);
    out.expect(point, value, 8 * epsilon * (std::fabs(scaled) + (norm.kind == Normalization::layer_norm ? 1 : 0)));
  }
}

void check_normalization(Trial& trial, const Norm& norm, const Element& element, const Geometry& is, int axis,
                         Lines lines) {
  const Array in = trial.input("in", element, is.grid, is.in);
  const Array gain = trial.input("gain", element, is.grid, is.other);
  const Array bias = trial.input("bias", element, is.grid, is.other);
  const Array out = lines == Lines::in_place ? in : trial.output("out", element, is.grid, is.out);
  if (lines == Lines::extreme) put_extreme_lines(in, norm);
  trial.run(Normalize{norm.kind, is.grid.domain(), axis, norm_epsilon, out.operand(), in.operand(),
                      norm.has_gain ? gain.operand() : Operand{}, norm.has_bias ? bias.operand() : Operand{}});
  for (const Point& start : is.grid.only(~axis_bit(axis))) {
    if (norm.is_softmax())
      expect_softmax(out, in, is.grid.line(axis, start), norm.kind == Normalization::log_softmax);
    else
      expect_norm(out, in, gain, bias, is.grid.line(axis, start), norm);
  }
}

}  // namespace

void add_normalizations(Table& table) {
  const Grid rows = Grid{3, 5, 19}.ragged('b', {5, 0, 2});
  const Grid columns = Grid{3, 2, 43}.ragged('c', {43, 0, 17});
  for (const Element& element : elements()) {
    if (!element.is_float) continue;
    for (const Norm& norm : norms) {
      const auto add = [&](char along, const Geometry& is, Lines lines = Lines::random) {
        const char* const suffix = lines == Lines::random ? "" : lines == Lines::in_place ? ", in place" : ", extreme";
        table.add("Normalize", element, norm.name, is, [=, &norm, &element](Trial& trial) {
          check_normalization(trial, norm, element, is, along - 'a', lines);
        });
        table.note(std::string("along ") + along + suffix);
      };
      for (const std::int64_t size : {0, 1, 7, 16, 65, 300}) add('c', {{1, 2, size}, "abc", "abc", "c"});
      add('c', {{2, 3, 21}, "abc", "abc+", "ac*"});
      add('c', {{2, 18, 5}, "acb", "aCb", "b"});
      add('c', {rows, "abc", "abc", "c"});
      add('c', {columns, "abc", "abc", "C"});
      add('c', {columns, "cba", "cba", "c"});
      add('b', {{2, 9, 19}, "abc", "abc", "b"});
      add('b', {rows, "abc", "abc", "bc"});
      add('a', {rows, "abc", "abc", "a"});
      add('c', {{1, 3, 37}, "abc", "abc", "c"}, Lines::in_place);
      add('c', {{1, 5, 37}, "abc", "abc", "c"}, Lines::extreme);
      // The host puts short or strided lines side by side.
      add('c', {{2, 5, 7}, "abc", "abc", "c"}, Lines::extreme);
      add('c', {{2, 5, 37}, "acb", "acb", "abc"}, Lines::extreme);
      add('b', {Grid{9, 6, 1}.ragged('b', {6, 0, 1, 2, 3, 4, 5, 6, 1}), "bac", "bac", "b"}, Lines::in_place);
      if (!is_single(element)) continue;
      add('c', {{1, 400, 3}, "abc", "abc", "c"});
      add('b', {{70, 8, 3}, "abc", "abc", "ac"});
      add('b', {{1, 300, 37}, "abc", "abc", "b"});
      // A GPU cannot keep the first line in registers, and the host shares out the second grid.
      add('c', {{1, 1, 8300}, "abc", "abc", "c"});
      add('c', {Grid{5, 10, 1000}.ragged('c', {40, 0, 9, 17, 33}), "abc", "abc", "c"});
    }
  }
}

}  // namespace suite
