#include <axial/graph/picture.hpp>

#include "markup.hpp"

namespace axial {

using namespace detail::graph;

namespace {

constexpr std::int64_t most_cells = 1000;

std::string cell(const std::string& attributes, const std::string& markup) {
  return "<td " + attributes + '>' + markup + "</td>";
}

/// Draws the last two axes as a grid, and one such grid for each position of the others.
struct Grids {
  std::string name(int axis) const { return detail::type_in(dims.name(axis)()); }

  std::string label(int axis, const std::string& text) const {
    return coloured(colour_of(name(axis)), sized(12, escaped(text)));
  }

  std::string element(std::int64_t offset) const {
    const std::string frame = R"(width="34" height="26" border="1" )";
    if (!dims.is_valid(point, ~detail::AxisBits{0}))
      return cell(frame + R"(color="#b0b0b0" style="dashed" bgcolor="#ececec")", coloured(grey, sized(9, "pad")));
    return cell(frame + R"(color="#667085" bgcolor="#eef4ff")",
                values.empty() ? "" : short_number(values.data()[offset]));
  }

  std::string grid() {
    const int across = dims.rank() - 1;
    const int down = dims.rank() - 2;
    const std::int64_t columns = across < 0 ? 1 : dims.size(across);
    const std::int64_t rows = down < 0 ? 1 : dims.size(down);
    const std::string span = "colspan=\"" + std::to_string(columns) + '"';
    const std::string corner = down < 0 ? "" : "<td></td>";
    std::string markup;
    for (int axis = 0; axis < down; ++axis) {
      const std::string place = detail::before_equals(name(axis)) + " = " + std::to_string(point.data()[axis]);
      markup += "<tr>" + corner + cell(span, label(axis, place)) + "</tr>";
    }
    if (across >= 0) markup += "<tr>" + corner + cell(span, label(across, name(across) + " →")) + "</tr>";
    for (std::int64_t row = 0; row < rows; ++row) {
      markup += "<tr>";
      if (down >= 0) point.data()[down] = row;
      if (down >= 0 && row == 0)
        markup += cell("rowspan=\"" + std::to_string(rows) + '"', label(down, name(down) + " ↓"));
      for (std::int64_t column = 0; column < columns; ++column) {
        if (across >= 0) point.data()[across] = column;
        markup += element(next++);
      }
      markup += "</tr>";
    }
    return R"(<table border="0" cellspacing="0">)" + markup + "</table>";
  }

  std::string all() {
    std::string markup;
    const detail::AxisBits leading = dims.rank() > 2 ? detail::bit(dims.rank() - 2) - 1 : 0;
    dims.for_each_point(leading, point, [&] { markup += "<td>" + grid() + "</td>"; });
    return R"(<table border="0"><tr>)" + markup + "</tr></table>";
  }

  const detail::Dims& dims;
  const std::vector<double>& values;
  detail::Point point{};
  std::int64_t next = 0;
};

}  // namespace

void Picture::check(const detail::Dims& dims, const std::vector<int>& from) const {
  if (dims.element_count() > most_cells) {
    detail::fail<ShapeError>("Picture", {detail::describe(dims).c_str(), " has ", dims.element_count(),
                                         " elements, and at most ", most_cells, " are drawn. slice() it"});
  }
  const auto count = static_cast<std::int64_t>(panels_.size());
  for (const int panel : from) {
    if (panel < 0 || panel >= count)
      detail::fail<IndexError>("Picture", {"there is no panel ", std::int64_t{panel}, " among the ", count, " so far"});
  }
}

int Picture::add_panel(const std::string& caption, const detail::Dims& dims, const std::vector<double>& values,
                       const std::vector<int>& from) {
  const std::string id = 'p' + std::to_string(panels_.size());
  std::string text = id + R"( [label=<<table border="0" cellspacing="0"><tr><td>)" + tagged("b", escaped(caption)) +
                     "</td></tr><tr><td>" +
                     coloured("#555555", sized(11, escaped(detail::describe(dims, detail::Notation::drawn)))) +
                     "</td></tr><tr><td>" + (dims.element_count() == 0 ? "no elements" : Grids{dims, values}.all()) +
                     "</td></tr></table>>]\n";
  for (const int panel : from) text += 'p' + std::to_string(panel) + " -> " + id + '\n';
  panels_.push_back(std::move(text));
  return static_cast<int>(panels_.size()) - 1;
}

std::string Picture::dot() const {
  std::string text = preamble() + "graph [rankdir=LR, ranksep=0.5]\nnode [shape=plain]\n";
  for (const std::string& panel : panels_) text += panel;
  return text + "}\n";
}

}  // namespace axial
