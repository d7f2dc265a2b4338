// Draws an outline.
#include <algorithm>
#include <cmath>
#include <set>

#include "markup.hpp"
#include "outline.hpp"
#include "scope_tree.hpp"

namespace axial::detail::graph {
namespace {

class Drawing {
 public:
  Drawing(const trace::Recording& recording, const DrawOptions& options)
      : recording_(recording), options_(options), tree_(recording.scopes), outline_(outline_of(recording, options)) {
    std::map<int, int> rows;
    for (auto& [key, box] : outline_.boxes) {
      for (const int input : box.inputs) {
        if (!is_saved(outline_.boxes.at(input), box)) rows[key] = std::max(rows[key], rows[input] + 1);
        // An input is drawn where it is first read.
        if (Box& source = outline_.boxes.at(input); source.kind == Kind::input && source.scope == 0)
          source.scope = tree_.branch(box.scope, 0);
      }
      has_columns_ = has_columns_ || (options.compact && rows[key] > most_rows);
    }
  }

  std::string text() {
    for (const auto& [key, box] : outline_.boxes) {
      contents_[box.scope] += node(key, box);
      if (box.kind == Kind::input && box.scope > 0) tops_.emplace(box.scope, id(key));
      if (box.kind == Kind::recurrence) {
        const std::string row = steps(key, box);
        contents_[box.scope] += row;
      } else {
        for (const int input : box.inputs) connect(input, id(key), box);
      }
    }
    const std::string scopes = clusters();
    return preamble() + "graph [newrank=true, ranksep=0.28, nodesep=0.25, labelloc=t" +
           (options_.title.empty() ? "" : ", label=<" + sized(22, tagged("b", escaped(options_.title))) + '>') + "]\n" +
           "node [shape=box, style=\"rounded,filled\", color=\"#667085\", fillcolor=white, margin=\"0.14,0.06\", "
           "height=0.3]\n" +
           scopes + contents_[0] + top_row() + failure() + edges_ + "}\n";
  }

 private:
  /// A taller picture has its scopes side by side, to suit a page or a slide. A label stands for an edge between two.
  static constexpr int most_rows = 12;

  static constexpr const char* red_style = ", color=red, penwidth=2.5, fillcolor=\"#ffe5e5\"";

  static std::string red_text(const std::string& text) { return coloured("#b00000", sized(12, wrapped(text, 56))); }

  static constexpr const char* backward_colour = "\"#d9822b\"";

  static constexpr const char* ranks_colour = "#6b2fb3";
  static constexpr const char* ranks_style =
      ", shape=box3d, margin=0.14, style=filled, color=\"#6b2fb3\", fillcolor=\"#f1e8fc\"";

  /// Whether a backward pass reads the `source` from before its start.
  static bool is_saved(const Box& source, const Box& reader) { return reader.is_backward && !source.is_backward; }

  /// Unless the picture has columns, a backward pass stands beside its function, and runs upwards.
  std::string arrow(const std::string& from, const std::string& to, const Box& reader, std::string style) const {
    if (reader.follows_fault)
      style += ", color=grey";
    else if (reader.is_backward)
      style += std::string(", color=") + backward_colour;
    const bool is_upward = reader.is_backward && !has_columns_;
    return is_upward ? to + " -> " + from + " [dir=back, " + style + "]\n" : from + " -> " + to + " [" + style + "]\n";
  }

  const trace::Scope& scope(int number) const { return recording_.scopes.data()[number]; }

  static std::string id(int key) { return 'v' + std::to_string(key); }

  static std::string times(int count) { return count > 1 ? " × " + std::to_string(count) : ""; }

  std::string name(int key) const {
    const std::string& given = outline_.boxes.at(key).name;
    return given.empty() ? id(key) : given;
  }

  /// The long names of derived axes would set the width of the picture. A shard stays in sight.
  static std::string shortened(const std::string& axis) {
    if (axis.size() <= 26) return axis;
    const std::string outer = axis.substr(0, axis.find('<'));
    const std::string whole(whole_of(axis));
    if (outer == "Shard") return "Shard<" + shortened(whole) + axis.substr(outer.size() + 1 + whole.size());
    return outer + (axis.find("Shard<") == std::string::npos ? "<…>" : "<…Shard…>");
  }

  /// Given shapes are bold.
  std::string shape(const trace::Form& form, const Box& box) {
    const bool is_grey = box.follows_fault && box.sentence.empty();
    std::string markup = options_.compact ? "[" : escaped(form.element) + '[';
    for (const trace::Form::Axis& axis : form.axes) {
      const std::string axis_name = type_in(axis.name());
      const bool may_cut = options_.compact && box.sentence.empty();
      std::string text =
          describe_axis(may_cut ? shortened(axis_name) : axis_name, axis.is_static, axis.size, Notation::drawn);
      if (axis.table && (!options_.compact || box.is_source())) {
        const std::vector<std::int64_t>& lengths = axis.table->values;
        for (std::size_t i = 0; i < std::min<std::size_t>(lengths.size(), 6); ++i)
          text += (i == 0 ? '{' : ',') + std::to_string(lengths[i]);
        text += lengths.empty() ? "" : lengths.size() > 6 ? ",…}" : "}";
      }
      markup += (&axis == form.axes.data()     ? ""
                 : box.kind == Kind::parameter ? ",<br/>"
                                               : ", ") +
                coloured(is_grey ? grey : colour_of(axis_name), escaped(text));
    }
    markup += escaped("]");
    return sized(box.kind == Kind::parameter ? 10 : 11, box.is_source() ? tagged("b", markup) : markup);
  }

  /// As for a parameter, the scope around a gradient says where it is. That of a layer keeps the layer's name.
  std::string label_of(int key, const Box& box) const {
    if (!box.is_gradient || !options_.compact || !scope(scope(box.scope).parent).is_backward) return name(key);
    std::size_t cut = box.name.rfind('.');
    if (const std::string last = box.name.substr(cut + 1); last == "weight" || last == "bias")
      cut = box.name.rfind('.', cut - 1);
    return cut == std::string::npos ? box.name : trace::gradient_sign + box.name.substr(cut + 1);
  }

  std::string heading(int key, const Box& box) const {
    if (box.kind == Kind::gradient) return escaped(label_of(key, box));
    if (box.is_source()) {
      // The scope around a parameter says where it is.
      const std::size_t cut = options_.compact && box.scope > 0 ? box.name.rfind('.') + 1 : 0;
      return escaped(box.name.empty() ? (options_.compact ? "" : id(key) + " = ") + box.operation
                                      : box.name.substr(cut));
    }
    std::string title = title_of(box) + (box.is_scope ? times(box.runs) : "");
    if (box.kind == Kind::recurrence && !box.is_backward)
      title = (box.is_bidirectional ? "bidirectional " : box.is_reversed ? "backward " : "") + title;
    std::vector<std::string> arguments;
    for (const int input : options_.compact ? std::vector<int>() : box.inputs) arguments.push_back(name(input));
    for (const double number : box.numbers) arguments.push_back(short_number(number));
    for (const std::string& argument : arguments) title += (&argument == arguments.data() ? "(" : ", ") + argument;
    title += arguments.empty() ? "" : ")";
    for (const std::string& view : box.views) title += ", " + view;
    return (options_.compact && box.name.empty() ? "" : escaped(label_of(key, box)) + " = ") +
           tagged("b", escaped(title));
  }

  std::string costs(const Box& box) const {
    std::string text;
    if (box.is_scope && box.cost.parameters > 0)
      text = with_prefix(static_cast<double>(box.cost.parameters)) + " parameters";
    if ((box.is_scope || !options_.compact) && box.cost.flops > 0)
      text += (text.empty() ? "" : ", ") + with_prefix(box.cost.flops) + " FLOPs";
    return text;
  }

  static std::string traffic(const Box& box) {
    std::string text = box.over.empty() ? "" : "over " + box.over;
    if (box.cost.sent == 0) return text;
    const std::string amount = with_prefix(std::round(box.cost.sent));
    return text + (text.empty() ? "" : ", ") + "sends " + amount + (amount.find(' ') == std::string::npos ? " B" : "B");
  }

  std::string node(int key, const Box& box) {
    std::vector<std::string> lines{heading(key, box)};
    const bool is_red = !box.sentence.empty();
    // The results of what only follows a fault are not known.
    for (std::size_t i = 0; i < box.results.size() && (box.kind != Kind::fault || is_red); ++i) {
      const bool is_bias = box.kind == Kind::parameter && i > 0 && box.results[i]->axes.size() == 1;
      if (is_bias) continue;
      const std::string line = shape(*box.results[i], box);
      if (is_red || line != lines.back()) lines.push_back(line);
    }
    // The sentence may say "this axis". The error's name tells which.
    if (is_red && box.kind == Kind::fault) lines.push_back(tagged("b", red_text(box.detail)));
    if (is_red) lines.push_back(red_text(box.sentence));
    if (!traffic(box).empty()) lines.push_back(coloured(ranks_colour, sized(11, tagged("b", escaped(traffic(box))))));
    if (!costs(box).empty()) lines.push_back(coloured("#555555", sized(11, costs(box))));
    std::string label;
    for (const std::string& line : lines) label += "<tr><td>" + line + "</td></tr>";
    const char* style = is_red              ? red_style
                        : box.follows_fault ? ", color=grey, fontcolor=\"#8c8c8c\", fillcolor=\"#f2f2f2\""
                        : !box.over.empty() ? ranks_style
                        : box.kind == Kind::parameter
                            ? ", shape=ellipse, margin=0, color=\"#b8a04a\", fillcolor=\"#fff9e0\""
                        : box.is_gradient         ? ", color=\"#b35f0f\", fillcolor=\"#ffdfba\""
                        : box.kind == Kind::input ? ", style=filled, fillcolor=\"#dff3e4\""
                        : box.is_scope            ? ", fillcolor=\"#dfe9fb\""
                        : box.kind == Kind::view  ? ", style=\"rounded,dashed,filled\""
                                                  : "";
    return id(key) + " [label=<<table border=\"0\" cellspacing=\"0\" cellpadding=\"1\">" + label + "</table>>" + style +
           (box.is_final && !is_red ? ", penwidth=2" : "") + "]\n";
  }

  void connect(int from, const std::string& to, const Box& reader) {
    const Box& source = outline_.boxes.at(from);
    std::string start = id(from);
    const int earlier = tree_.branch(source.scope, reader.scope);
    const int later = tree_.branch(reader.scope, source.scope);
    if (has_columns_ && earlier > 0 && later > 0) {
      start = (source.name.empty() ? 's' + std::to_string(earlier) : start) + "_in" + std::to_string(reader.scope);
      tops_.emplace(later, start);
      if (written_.insert(start).second) {
        const std::string origin = (source.name.empty() ? "" : source.name + ", ") + "from " + scope(earlier).name;
        contents_[reader.scope] += start +
                                   " [shape=cds, margin=\"0.2,0.16\", style=filled, fillcolor=\"#e4e7ec\", label=<" +
                                   escaped(origin) + ">]\n";
      }
    }
    // All steps of a recurrence share its parameters, which stand beside it.
    const char* style = is_saved(source, reader)          ? "style=dashed, weight=0"
                        : source.kind != Kind::parameter  ? "weight=8"
                        : reader.kind == Kind::recurrence ? "minlen=0"
                                                          : "weight=1";
    const bool is_across = is_saved(source, reader) && start == id(from);
    const std::string edge =
        is_across ? start + " -> " + to + " [style=dashed, constraint=false]\n" : arrow(start, to, reader, style);
    if (written_.insert(edge).second) edges_ += edge;
    // A backward pass starts beside the result.
    if (is_across && reader.operation == "ones_like")
      edges_ += "{rank=same " + start + " -> " + to + " [style=invis]}\n";
  }

  /// The operation that threw left no node, so this follows all results that nothing has read.
  std::string failure() const {
    if (options_.failure.empty()) return "";
    std::string text = "failure [label=<" + red_text(options_.failure) + '>' + red_style + "]\n";
    for (const auto& [key, box] : outline_.boxes) {
      if (box.is_final) text += id(key) + " -> failure [style=dashed, color=red]\n";
    }
    return text;
  }

  /// Keeps the columns level, and in their order.
  std::string top_row() const {
    std::string row;
    for (const auto& top : tops_) row += (row.empty() ? "" : " -> ") + top.second;
    return has_columns_ && tops_.size() > 1 ? "{rank=same " + row + " [style=invis]}\n" : "";
  }

  /// The steps of a recurrence, in a row between its inputs and its results.
  std::string steps(int key, const Box& box) {
    const auto count = static_cast<int>(box.active.size());
    const int shown = std::min(count, std::max(options_.most_steps, 3));
    const auto is_for_all_steps = [&](int input) {
      return outline_.boxes.at(input).kind == Kind::parameter || is_saved(outline_.boxes.at(input), box);
    };
    std::string row;
    for (int place = 0; place < shown; ++place) {
      const std::string step = id(key) + '_' + std::to_string(place);
      const int time = place == shown - 1 ? count - 1 : place;
      if (place > 0) {
        edges_ += id(key) + '_' + std::to_string(place - 1) + " -> " + step +
                  " [style=dotted, penwidth=1.8, minlen=2, dir=" +
                  (box.is_bidirectional ? "both"
                   : box.is_reversed    ? "back"
                                        : "forward") +
                  "]\n";
      }
      if (shown < count && place == shown - 2) {
        row += step + " [label=\"…\", shape=plain, style=\"\"]\n";
        continue;
      }
      const std::int64_t active = box.active.data()[time];
      row += step + " [peripheries=2, label=<t = " + std::to_string(time) + "<br/>" +
             sized(10, std::to_string(active) + (active == 1 ? " sequence" : " sequences")) + '>' +
             (box.follows_fault ? ", color=grey, fontcolor=grey]\n" : "]\n");
      edges_ += arrow(step, id(key), box, "weight=8");
      for (const int input : box.inputs) {
        if (!is_for_all_steps(input)) connect(input, step, box);
      }
    }
    for (const int input : box.inputs) {
      if (count == 0 || is_for_all_steps(input)) connect(input, id(key), box);
    }
    return "{rank=same\n" + row + "}\n";
  }

  std::string cluster_heading(int number) const {
    const std::string label = escaped(scope(number).name) + times(outline_.repeats.data()[number]);
    return "subgraph cluster" + std::to_string(number) + " {\ngraph [label=<" + tagged("b", label) +
           ">, style=\"rounded,filled\", " +
           (scope(number).is_backward ? "labeljust=r, color=\"#e6b98c\", fillcolor=\"#e8890c14\"]\n"
                                      : "labeljust=l, color=\"#b9c4d6\", fillcolor=\"#5b7fbf14\"]\n");
  }

  /// Each scope that has anything to draw, within the one around it.
  std::string clusters() {
    // From the last to the first. A scope has a higher number than the one around it.
    std::map<int, std::vector<int>> inner;
    for (auto number = static_cast<int>(recording_.scopes.size()) - 1; number > 0; --number) {
      if (contents_.count(number) > 0 || inner.count(number) > 0) inner[scope(number).parent].push_back(number);
    }
    constexpr int closing = -1;
    std::string text;
    for (std::vector<int> pending = inner[0]; !pending.empty();) {
      const int number = pending.back();
      pending.pop_back();
      if (number == closing) {
        text += "}\n";
        continue;
      }
      text += cluster_heading(number) + contents_[number];
      pending.push_back(closing);
      // Graphviz lays inner clusters out from the last to the first.
      pending.insert(pending.end(), inner[number].rbegin(), inner[number].rend());
    }
    return text;
  }

  const trace::Recording& recording_;
  const DrawOptions& options_;
  ScopeTree tree_;
  Outline outline_;
  /// For each scope, its nodes, and the one at its top.
  std::map<int, std::string> contents_;
  std::map<int, std::string> tops_;
  std::set<std::string> written_;
  std::string edges_;
  bool has_columns_ = false;
};

}  // namespace

std::string to_dot(const trace::Recording& recording, const DrawOptions& options) {
  return Drawing(recording, options).text();
}

}  // namespace axial::detail::graph
