// What a map computes: each function and conversion, on the edges of its types and on random values.
#include <cmath>

#include "../formulas.hpp"
#include "../table.hpp"

namespace suite {
namespace {

struct Arguments {
  const Element& element;
  Number a;
  Number b;
  Number c;
};

struct Definition {
  const char* name;
  Number (*value)(const Arguments& x);
  /// The error of a float, in epsilons of the computed type: relative to the result, and absolute.
  Number relative = 0;
  Number absolute = 0;
};

Number truth(bool holds) { return holds ? 1 : 0; }
Number least(Number a, Number b) { return std::isnan(a) || std::isnan(b) ? not_a_number : std::fmin(a, b); }
Number greatest(Number a, Number b) { return -least(-a, -b); }
Number logistic(Number a) { return 1 / (1 + std::exp(-a)); }

Number quotient_of(const Arguments& x) {
  return x.element.is_float ? x.a / x.b : x.element.wrapped(bits_of((x.a - std::fmod(x.a, x.b)) / x.b));
}

Number tanh_gelu(Number a) {
  return a * (1 + std::tanh(std::sqrt(2 / std::acos(-1.0L)) * (a + 0.044715L * a * a * a))) / 2;
}

/// Allows only for the rounding of the reference itself.
constexpr Number once = 0x1p-10L;
/// The manual's 3e-7 for `float`.
constexpr Number few = 2.5;

// A function in `fn::All` that has no line here does not compile.
// clang-format off
#define DEFINE(Function, value, ...) \
  Definition define(fn::Function) { return {#Function, [](const Arguments& x) -> Number { return value; }, __VA_ARGS__}; }
DEFINE(Identity, x.a, 0)
DEFINE(Add, x.element.sum(x.a, x.b), once)
DEFINE(Subtract, x.element.sum(x.a, x.element.product(x.b, -1)), once)
DEFINE(Multiply, x.element.product(x.a, x.b), once)
DEFINE(Negate, x.element.product(x.a, -1), 0)
DEFINE(Divide, quotient_of(x), once)
DEFINE(Abs, x.a < 0 ? x.element.product(x.a, -1) : x.a, 0)
DEFINE(Minimum, least(x.a, x.b), 0)
DEFINE(Maximum, greatest(x.a, x.b), 0)
DEFINE(Clip, least(greatest(x.a, x.b), x.c), 0)
DEFINE(Relu, greatest(x.a, 0), 0)
DEFINE(Equal, truth(x.a == x.b), 0)
DEFINE(NotEqual, truth(x.a != x.b), 0)
DEFINE(Less, truth(x.a < x.b), 0)
DEFINE(LessEqual, truth(x.a <= x.b), 0)
DEFINE(Greater, truth(x.a > x.b), 0)
DEFINE(GreaterEqual, truth(x.a >= x.b), 0)
DEFINE(And, x.element.wrapped(bits_of(x.a) & bits_of(x.b)), 0)
DEFINE(Or, x.element.wrapped(bits_of(x.a) | bits_of(x.b)), 0)
DEFINE(Xor, x.element.wrapped(bits_of(x.a) ^ bits_of(x.b)), 0)
DEFINE(Not, x.element.highest + x.element.lowest - x.a, 0)
DEFINE(Where, x.a != 0 ? x.b : x.c, 0)
DEFINE(Exp, std::exp(x.a), few)
DEFINE(Log, std::log(x.a), few)
DEFINE(Sqrt, std::sqrt(x.a), once)
DEFINE(Rsqrt, 1 / std::sqrt(x.a), few)
DEFINE(Tanh, std::tanh(x.a), few)
DEFINE(Erf, std::erf(x.a), few)
DEFINE(Sigmoid, logistic(x.a), few)
DEFINE(Silu, x.a * logistic(x.a), few)
DEFINE(Gelu, x.a * (1 + std::erf(x.a / std::sqrt(2.0L))) / 2, few, 0.8L)
DEFINE(GeluTanh, tanh_gelu(x.a), few, 0.8L)
DEFINE(Sin, std::sin(x.a), few)
DEFINE(Cos, std::cos(x.a), few)
DEFINE(LogGamma, std::lgamma(x.a), 3 * few, few)
DEFINE(RoundToEven, std::rint(x.a), 0)
DEFINE(Pow, std::pow(x.a, x.b), 2 * few)
DEFINE(Weighted, x.b == 0 ? 0 : x.a * x.b, once)
DEFINE(Floor, std::floor(x.a), 0)
DEFINE(Ceil, std::ceil(x.a), 0)
DEFINE(Sign, std::isnan(x.a) ? x.a : truth(x.a > 0) - truth(x.a < 0), 0)
DEFINE(Log1p, std::log1p(x.a), few)
DEFINE(Expm1, std::expm1(x.a), few)
DEFINE(Softplus, x.a > 100 ? x.a : std::log1p(std::exp(x.a)), few)
DEFINE(IsNan, truth(std::isnan(x.a)), 0)
DEFINE(IsFinite, truth(std::isfinite(x.a)), 0)
DEFINE(Remainder, std::fmod(x.a, x.b), 0)
DEFINE(ShiftLeft, x.b < 0 || x.b > 63 ? 0 : x.element.wrapped(bits_of(x.a) << bits_of(x.b)), 0)
DEFINE(ShiftRight, std::floor(x.a / std::exp2(x.b < 0 || x.b > 64 ? 64 : x.b)), 0)
#undef DEFINE
// clang-format on

std::vector<Number> edges_of(const Element& element) {
  if (element.is_bool) return {0, 1};
  if (!element.is_float)
    return {0, 1, 2, 7, 8, 31, 32, 63, 64, element.wrapped(bits_of(-1)), element.lowest, element.highest};
  return {0,
          -0.0L,
          1,
          -1,
          0.5,
          2,
          2.5,
          -3.5,
          20,
          -20,
          90,
          -90,
          infinity,
          -infinity,
          not_a_number,
          element.tiniest,
          element.highest};
}

/// Starts `array` with the edges, each `repeats` times in turn, until all pairs of them can have met.
void put_edges(const Array& array, std::size_t repeats) {
  const std::vector<Number> edges = edges_of(array.element);
  std::size_t i = 0;
  for (const Point& point : array.grid) {
    if (i == edges.size() * edges.size()) return;
    array.set(point, edges[i++ / repeats % edges.size()]);
  }
}

/// What a function is applied to.
struct Signature {
  Definition definition;
  int number;
  int arity;
  bool gives_bool;
  bool has_condition;
  bool divides;
};

/// With `has_zero`, an integer division has a divisor of 0 at the last valid point.
void check_function(Trial& trial, const Signature& f, const Element& element, const Geometry& is, bool has_zero) {
  const Element& boolean = element_of(type_of<bool>);
  const Array a = trial.input("a", f.has_condition ? boolean : element, is.grid, is.in);
  const Array b = trial.input("b", element, is.grid, is.out);
  const Array c = trial.input("c", element, is.grid, is.in);
  const Array out = trial.output("out", f.gives_bool ? boolean : element, is.grid, is.out);
  put_edges(a, 1);
  put_edges(b, edges_of(element).size());
  put_edges(c, 3);
  if (f.divides && !element.is_float) {
    Point last;
    for (const Point& point : is.grid.padded()) {
      if (!is.grid.is_valid(point))
        b.set(point, 0);
      else if (b(last = point) == 0)
        b.set(point, 3);
    }
    if (has_zero) b.set(last, 0);
  }
  const Operand inputs[] = {a.operand(), b.operand(), c.operand()};
  const Formula formula{Formula::function, f.number, element.type, out.element.type};
  const bool is_defined = trial.run(Map{is.grid.domain(), out.operand(), inputs, f.arity}, formula);
  require(is_defined != has_zero, "a map fails just if it divides an integer by 0");
  if (has_zero) return out.allow_rest();

  const Element& computed = element.computed();
  // A 16-bit result is rounded twice, and an approximation may flush what is subnormal.
  const Number relative = f.definition.relative + (f.definition.relative > 0 && &computed != &element ? 0.5L : 0);
  const Number flushed = f.definition.relative >= few ? 128 * computed.tiniest / computed.epsilon : 0;
  for (const Point& point : is.grid) {
    const Number value = f.definition.value({element, a(point), b(point), c(point)});
    out.expect(point, value, (std::fabs(value) * relative + f.definition.absolute) * computed.epsilon + flushed);
  }
}

void add_function(Table& table, const Signature& f, const Element& element) {
  const auto add = [&](const Geometry& is, bool has_zero) {
    table.add("Map", element, f.definition.name + std::string(has_zero ? " by zero" : ""), is,
              [f, &element, is, has_zero](Trial& trial) { check_function(trial, f, element, is, has_zero); });
  };
  const auto edges = static_cast<std::int64_t>(edges_of(element).size());
  add({{1, 1, edges * edges + 38}, "abc", "abc"}, false);
  const bool can_fail = f.divides && !element.is_float;
  if (can_fail) add({{1, 1, 43}, "abc", "abc"}, true);
  // These two have paths of their own: operands of unequal sizes, and padding that must not be reported.
  if (!can_fail && !(f.has_condition && is_first_of_its_size(element))) return;
  for (const Geometry& is : elementwise_geometries()) {
    add(is, false);
    if (can_fail && is.grid.count() > 0) add(is, true);
  }
}

Number converted(Number value, const Element& from, const Element& to) {
  if (to.is_bool) return truth(value != 0);
  if (to.is_float) return to.rounded(value);
  if (!from.is_float) return to.wrapped(bits_of(value));
  return std::isnan(value) ? 0 : std::fmin(std::fmax(std::trunc(value), to.lowest), to.highest);
}

void check_conversion(Trial& trial, const Element& from, const Element& to, const Geometry& is) {
  const Array in = trial.input("in", from, is.grid, is.in);
  const Array out = trial.output("out", to, is.grid, is.out);
  std::vector<Number> edges = edges_of(from);
  for (const Number end : {to.lowest, to.highest}) {
    for (const Number edge : {end - 1, end, end + 1, 2 * end}) {
      if (edge >= from.lowest && edge <= from.highest) edges.push_back(edge);
    }
  }
  // Ties, among normal and subnormal results.
  if (from.is_float)
    edges.insert(edges.end(), {1 + to.epsilon / 2, 1 + 3 * to.epsilon / 2, to.tiniest * 1.5L, to.tiniest / 2});
  for (std::size_t i = 0; i < edges.size(); ++i) in.set({{0, 0, static_cast<std::int64_t>(i)}}, edges[i]);
  const Operand input = in.operand();
  const Formula formula{Formula::conversion, 0, from.type, to.type};
  require(trial.run(Map{is.grid.domain(), out.operand(), &input, 1}, formula), "every element is defined");
  for (const Point& point : is.grid) out.expect(point, converted(in(point), from, to));
}

template <class Function, class... Ts>
void add_function(Table& table, mp_list<Ts...> /*types*/) {
  const Signature f{define(Function{}),     mp_find<fn::All, Function>::value,   Applied<Function, float>::input_count,
                    Function::is_predicate, std::is_same_v<Function, fn::Where>, fn::divides_v<Function>};
  constexpr bool takes[] = {takes_v<Function, Ts>...};
  for (std::size_t i = 0; i < sizeof...(Ts); ++i) {
    if (takes[i]) add_function(table, f, elements()[i]);
  }
}

template <class... Functions>
void add_functions(Table& table, mp_list<Functions...> /*functions*/) {
  (add_function<Functions>(table, ElementTypes{}), ...);
}

}  // namespace

void add_functions(Table& table) {
  add_functions(table, fn::All{});
  const Geometry is{{1, 1, 77}, "abc", "abc"};
  for (const Element& from : elements()) {
    for (const Element& to : elements()) {
      table.add("Map", from, std::string("to ") + name_of(to.type), is,
                [&from, &to, is](Trial& trial) { check_conversion(trial, from, to, is); });
    }
  }
}

}  // namespace suite
