// Axes that a text names, as in a configuration file.
#pragma once

#include <axial/rules/checks.hpp>
#include <axial/shape/error.hpp>

namespace axial {

/// Positions of axes, each once, as a range of `int`.
class AxisPositions {
 public:
  constexpr const int* begin() const { return positions_; }
  constexpr const int* end() const { return positions_ + count_; }
  constexpr std::size_t size() const { return count_; }
  constexpr bool empty() const { return count_ == 0; }
  constexpr int operator[](std::size_t i) const { return positions_[i]; }

  /// Appends a position from 0 to 11, unless it is there.
  constexpr void add(int position) {
    for (const int present : *this) {
      if (present == position) return;
    }
    positions_[count_++] = position;
  }

 private:
  int positions_[max_rank] = {};
  std::size_t count_ = 0;
};

namespace detail {

/// Text in lower case, for constant expressions. What does not fit is dropped.
class Lowered {
 public:
  constexpr void operator+=(char letter) {
    if (size_ < sizeof letters_)
      letters_[size_++] = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  constexpr bool empty() const { return size_ == 0; }
  constexpr char back() const { return letters_[size_ - 1]; }
  constexpr void pop_back() { --size_; }
  constexpr std::string_view view() const { return {letters_, size_}; }

 private:
  char letters_[512] = {};
  std::size_t size_ = 0;
};

/// The kinds that an axis is of, one bit each.
enum Sort : unsigned {
  any_sort = 1,
  batch_sort = 2,
  time_sort = 4,
  feature_sort = 8,
  spatial_sort = 16,
  static_sort = 32,
  primed_sort = 64
};

struct DescribedAxis {
  unsigned sorts;
  Signature name;
};

template <class A>
constexpr DescribedAxis described() {
  return {any_sort | (has_role_v<A, BatchRole> ? batch_sort : 0U) | (has_role_v<A, TimeRole> ? time_sort : 0U) |
              (has_role_v<A, FeatureRole> ? feature_sort : 0U) | (IsSpatial<A>::value ? spatial_sort : 0U) |
              (is_static_v<A> ? static_sort : 0U) | (IsPrime<A>::value ? primed_sort : 0U),
          &signature_of<A>};
}

class Description {
 public:
  constexpr Description(const DescribedAxis* axes, int rank) : axes_(axes), rank_(rank) {}

  constexpr AxisPositions all(std::string_view text) {
    text_ = text;
    if (text == "()") return {};
    for (std::size_t begin = 0; begin < text.size();) {
      const std::size_t comma = text.find(',', begin);
      const std::size_t end = comma == std::string_view::npos ? text.size() : comma;
      Lowered word;
      for (const char letter : text.substr(begin, end - begin)) {
        if (letter != ' ') word += letter;
      }
      add(word.view());
      begin = end + 1;
    }
    return found_;
  }

  constexpr AxisPositions all(int position) {
    text_ = "a position";
    found_.add(nth(having(any_sort), position));
    return found_;
  }

  template <class Text>
  constexpr int one(Text text) {
    require(all(text).size() == 1, "does not name exactly one axis");
    return found_[0];
  }

 private:
  constexpr void require(bool holds, const char* problem) const {
    // clang-format off
    if (!holds) refuse(problem);  // axial: this description names no axes of the shape. Check it against the reference.
    // clang-format on
  }

  [[noreturn]] void refuse(const char* problem) const {
    std::string axes;
    for (int axis = 0; axis < rank_; ++axis) axes += (axis > 0 ? ", " : "") + type_in(axes_[axis].name());
    fail<ShapeError>("get_axes_from_description",
                     {"\"", std::string(text_).c_str(), "\" ", problem, " in [", axes.c_str(), "]"});
  }

  constexpr AxisPositions having(unsigned wanted, unsigned unwanted = 0) const {
    AxisPositions positions;
    for (int axis = 0; axis < rank_; ++axis) {
      if ((axes_[axis].sorts & wanted) != 0 && (axes_[axis].sorts & unwanted) == 0) positions.add(axis);
    }
    return positions;
  }

  /// The one axis with a role, an unprimed one if there is any.
  constexpr int with_role(Sort role) const {
    const AxisPositions best = having(role, having(role, primed_sort).empty() ? 0U : primed_sort);
    require(!best.empty(),
            role == batch_sort ? "needs a batch axis, and there is none" : "needs a time axis, and there is none");
    require(best.size() == 1, "needs one axis with a role, and there are several");
    return best[0];
  }

  constexpr int nth(const AxisPositions& among, int number) const {
    const auto count = static_cast<int>(among.size());
    require(-count <= number && number < count, "is out of range");
    return among.begin()[number < 0 ? number + count : number];
  }

  constexpr int number_in(std::string_view word) const {
    const bool negative = !word.empty() && word[0] == '-';
    const std::string_view digits = word.substr(negative ? 1 : 0);
    require(!digits.empty() && digits.find_first_not_of("0123456789") == std::string_view::npos,
            "is no description of axes");
    int number = 0;
    for (const char digit : digits) number = number > max_rank ? number : 10 * number + (digit - '0');
    return negative ? -number : number;
  }

  constexpr void add(const AxisPositions& positions, int left_out = -1) {
    for (const int position : positions) {
      if (position != left_out) found_.add(position);
    }
  }

  constexpr void add_named(std::string_view part) {
    AxisPositions matches;
    for (const int axis : having(spatial_sort)) {
      if (type_in<Lowered>(axes_[axis].name()).view().find(part) != std::string_view::npos) matches.add(axis);
    }
    require(matches.size() == 1, "does not match the name of exactly one spatial axis");
    add(matches);
  }

  constexpr void add(std::string_view word) {
    const std::size_t colon = word.find(':');
    const bool is_numbered = colon != std::string_view::npos;
    const std::string_view head = word.substr(0, colon);
    const auto add_group = [&](const AxisPositions& group) {
      if (is_numbered) return found_.add(nth(group, number_in(word.substr(colon + 1))));
      add(group);
    };
    if (head == "spatial" || (head == "s" && is_numbered)) return add_group(having(spatial_sort));
    if (head == "dyn" || head == "dynamic" || (head == "d" && is_numbered))
      return add_group(having(any_sort, static_sort | batch_sort));
    if (head == "static") return add_group(having(static_sort, batch_sort));
    if (head == "except_batch" && is_numbered) return add_group(having(any_sort, batch_sort));
    if (head == "stag" && is_numbered) return add_named(word.substr(colon + 1));
    if (word == "*") return add(having(any_sort));
    if (word == "batch") return add("b");
    if (word == "time" || (word == "t?" && !having(time_sort).empty())) return add("t");
    if (word == "t?") return;
    if (word == "feature" || word == "non_spatial") return add("f");
    if (word == "spatial_except_time") return add(having(spatial_sort), with_role(time_sort));
    if (word == "except_batch") return add(having(any_sort), with_role(batch_sort));
    if (word == "except_time") {
      with_role(batch_sort);
      return add(having(any_sort, batch_sort), having(time_sort).empty() ? -1 : with_role(time_sort));
    }
    if (word.find_first_not_of("btf") != std::string_view::npos)
      return found_.add(nth(having(any_sort), number_in(word)));
    for (const char letter : word) {
      if (letter == 'f')
        add(having(feature_sort));
      else
        found_.add(with_role(letter == 'b' ? batch_sort : time_sort));
    }
  }

  const DescribedAxis* axes_;
  int rank_;
  std::string_view text_;
  AxisPositions found_;
};

template <class Axes>
struct DescribedAxes;
template <class... Axes>
struct DescribedAxes<mp_list<Axes...>> {
  static constexpr DescribedAxis value[] = {described<Axes>()..., {}};
};

}  // namespace detail

/// The positions in `X` of the axes that a text or an `int` names; docs/reference.md lists the forms. A bad description
/// throws `ShapeError`, which in a constant expression stops the build.
template <class X, class Text>
constexpr AxisPositions get_axes_from_description(const Text& description) {
  (void)sizeof(shape_t<X>);
  return detail::Description(detail::DescribedAxes<detail::AxesOf<X>>::value, rank_v<X>).all(description);
}

/// The same for a description of exactly one axis.
template <class X, class Text>
constexpr int get_axis_from_description(const Text& description) {
  (void)sizeof(shape_t<X>);
  return detail::Description(detail::DescribedAxes<detail::AxesOf<X>>::value, rank_v<X>).one(description);
}

}  // namespace axial
