// Random inputs for the puzzles, and the comparison of results. It uses none of Axial's operations.
#pragma once

#include <cmath>
#include <iostream>
#include <limits>
#include <sstream>

#include "../puzzle.hpp"

namespace marking {

/// A tensor without its types.
struct Entries {
  template <class T, class... Axes>
  explicit Entries(const Tensor<T, Host, Axes...>& x) : dims(detail::dims(x.shape())) {
    for (std::int64_t i = 0; i < dims.element_count(); ++i) {
      if constexpr (std::is_arithmetic_v<T>)
        values.push_back(static_cast<double>(x.data()[i]));
      else
        values.push_back(static_cast<double>(x.data()[i].value));
    }
  }

  double at(const detail::Point& point) const {
    std::int64_t offset = 0;
    for (int axis = 0; axis < dims.rank(); ++axis) offset = offset * dims.size(axis) + point[axis];
    return values[offset];
  }

  /// It points into the tensor.
  detail::Dims dims;
  std::vector<double> values;
};

inline detail::AxisBits all_axes(const detail::Dims& dims) { return detail::bit(dims.rank()) - 1; }

/// For each element in storage, whether it is outside the padding.
inline std::vector<bool> validity(const detail::Dims& dims) {
  std::vector<bool> valid;
  detail::Point point{};
  dims.for_each_point(all_axes(dims), point, [&] { valid.push_back(dims.is_valid(point, all_axes(dims))); });
  return valid;
}

/// Nested lists, with an underscore for padding.
inline void write(std::ostream& out, const Entries& x, detail::Point point = {}, int axis = 0) {
  if (axis == x.dims.rank()) {
    if (x.dims.is_valid(point, all_axes(x.dims)))
      out << x.at(point) + 0.0;  // The sum has no negative zero.
    else
      out << '_';
    return;
  }
  out << '[';
  for (; point[axis] < x.dims.size(axis); ++point[axis]) {
    if (point[axis] > 0) out << (axis + 1 == x.dims.rank() ? ", " : ",\n     " + std::string(axis, ' '));
    write(out, x, point, axis + 1);
  }
  out << ']';
}

inline std::string shown(const std::string& name, const Entries& x) {
  std::ostringstream out;
  out.precision(5);
  out << "  " << name << ' ' << detail::describe(x.dims, detail::Notation::drawn) << "\n    ";
  write(out, x);
  return out.str() + '\n';
}

/// Empty if they agree. They may differ in their padding, and in how much of it they have.
inline std::string difference(const Entries& expected, const Entries& found) {
  const detail::Dims& dims = expected.dims;
  const auto name = [&](int axis) { return detail::type_in(dims.name(axis)()); };
  for (int axis = 0; axis < dims.rank(); ++axis) {
    if (dims.all_lengths(axis) != found.dims.all_lengths(axis))
      return dims.info(axis).ragged ? "the lengths of " + name(axis) + " differ"
                                    : "the size of " + name(axis) + " differs";
  }
  std::string first;
  detail::Point point{};
  dims.for_each_point(all_axes(dims), point, [&] {
    if (!first.empty() || !dims.is_valid(point, all_axes(dims))) return;
    if (std::abs(found.at(point) - expected.at(point)) <= 1e-4 * (1 + std::abs(expected.at(point)))) return;
    first = "the values differ";
    for (int axis = 0; axis < dims.rank(); ++axis)
      first += (axis == 0 ? ", first at " : ", ") + name(axis) + ' ' + std::to_string(point[axis]);
  });
  return first;
}

/// One random input of a puzzle. Its number is its seed, and those with low numbers are small.
class Trial {
 public:
  static constexpr int count = 200;

  explicit Trial(int number) : number_(number), state_(number) {}

  /// From `low` to `high`, and the same with any standard library.
  int between(int low, int high) {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return low + static_cast<int>((state_ >> 33) % (high - low + 1));
  }

  /// Axes differ in size, so that no mix-up of two passes by luck. Only in each fifth trial may they be equal, or 1.
  template <class A>
  Size<A> size() {
    if (number_ % 5 == 4) return Size<A>{between(1, 3)};
    int size = between(2, 2 + number_ / 25);
    while ((taken_ >> size & 1) != 0) ++size;
    taken_ |= 1U << size;
    return Size<A>{size};
  }

  /// The trials take turns at having a full sequence, an empty one, both, and only chance.
  template <class A>
  Shape<Batch, A> sequences(Size<Batch> batch) {
    const Size<A> padded = size<A>();
    std::vector<std::int64_t> lengths(batch.value);
    for (std::int64_t& length : lengths) length = between(0, static_cast<int>(padded.value));
    const int place = between(0, static_cast<int>(batch.value) - 1);
    if (number_ % 4 == 0 || number_ % 4 == 2) lengths[place] = padded.value;
    if (number_ % 4 == 1 || number_ % 4 == 2) lengths[(place + 1) % batch.value] = 0;
    return {batch, padded, Lengths<A>{lengths}};
  }
  Shape<Batch, Time> sequences() { return sequences<Time>(size<Batch>()); }

  /// Small whole numbers, which are easy to check by hand. The padding has NaN, an infinity or a large number.
  template <class... Axes, class... Parts>
  Data<Axes...> numbers(const Parts&... parts) {
    constexpr float garbage[] = {std::numeric_limits<float>::quiet_NaN(), std::numeric_limits<float>::infinity(), -999};
    Data<Axes...> x(Shape<Axes...>{parts...});
    float* next = x.data();
    for (const bool is_valid : validity(detail::dims(x.shape())))
      *next++ = is_valid ? static_cast<float>(between(-4, 4)) : garbage[between(0, 2)];
    return x;
  }

  /// The padding has ids outside the vocabulary.
  template <class... Axes, class... Parts>
  Labels<Vocab, Axes...> words(Size<Vocab> vocabulary, const Parts&... parts) {
    Labels<Vocab, Axes...> ids(Shape<Axes...>{parts...});
    Index<Vocab>* next = ids.data();
    for (const bool is_valid : validity(detail::dims(ids.shape())))
      *next++ = Index<Vocab>{is_valid ? between(0, static_cast<int>(vocabulary.value) - 1) : -999};
    return ids;
  }

  /// Mostly true, and always so in the padding.
  Flags<Batch, Time> flags(const Shape<Batch, Time>& shape) {
    Flags<Batch, Time> bools(shape);
    bool* next = bools.data();
    for (const bool is_valid : validity(detail::dims(shape))) *next++ = !is_valid || between(0, 2) > 0;
    return bools;
  }

  /// Calls the `function`, and notes a failure unless it gives what is `expected`. Each argument has one of the
  /// `names`.
  template <class Result, class Function, class... Arguments>
  void compare(const Result& expected, Function function, std::initializer_list<const char*> names,
               const Arguments&... arguments) {
    std::string problem;
    std::string outcome;
    try {
      const Result found = function(arguments...);
      problem = difference(Entries(expected), Entries(found));
      outcome = shown("but got", Entries(found));
    } catch (const NotWritten&) {
      throw;
    } catch (const std::exception& error) {
      problem = "it throws";
      outcome = std::string("  but it threw\n    ") + error.what() + '\n';
    }
    if (problem.empty()) return;
    failure_ = "For this input, " + problem + ". An underscore is padding, which holds garbage.\n\n";
    const char* const* name = names.begin();
    (show(*name++, arguments), ...);
    failure_ += '\n' + shown("expected", Entries(expected)) + outcome;
  }

  /// Empty if there is none.
  const std::string& failure() const { return failure_; }

 private:
  template <class X>
  void show(const std::string& name, const X& x) {
    if constexpr (std::is_same_v<X, float>)
      failure_ += "  " + name + "\n    " + std::to_string(std::lround(x)) + '\n';
    else if constexpr (std::is_same_v<X, shape_t<X>>)
      failure_ += "  " + name + ' ' + to_string(x) + '\n';
    else
      failure_ += shown(name, Entries(x));
  }

  int number_;
  std::uint64_t state_;
  /// One bit for each size that an axis has.
  unsigned taken_ = 0;
  std::string failure_;
};

/// The values are exit statuses.
enum class Mark { right = 0, wrong = 1, not_written = 3 };

/// Runs `check(trial)` for all trials, and reports the failure that is shortest to read.
template <class Check>
Mark mark(Check check, std::ostream& out = std::cout) {
  std::string shortest;
  int failures = 0;
  for (int number = 0; number < Trial::count; ++number) {
    Trial trial(number);
    try {
      check(trial);
    } catch (const NotWritten&) {
      return Mark::not_written;
    }
    if (trial.failure().empty()) continue;
    if (failures++ == 0 || trial.failure().size() < shortest.size()) shortest = trial.failure();
  }
  if (failures == 0) {
    out << "It is right for all " << Trial::count << " random inputs.\n";
    return Mark::right;
  }
  out << "It is wrong for " << failures << " of " << Trial::count << " random inputs.\n" << shortest;
  return Mark::wrong;
}

}  // namespace marking
