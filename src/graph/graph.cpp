#include <algorithm>
#include <cmath>

#include "markup.hpp"
#include "outline.hpp"
#include "text_table.hpp"

namespace axial {

namespace {

std::string path_of(const detail::trace::Recording& recording, int number) {
  std::vector<const std::string*> names;
  for (; number > 0; number = recording.scopes.data()[number].parent)
    names.push_back(&recording.scopes.data()[number].name);
  std::string path;
  for (auto name = names.rbegin(); name != names.rend(); ++name)
    path.append(name == names.rbegin() ? "" : "/").append(**name);
  return path;
}

std::string count_or_blank(double count) {
  return count == 0 ? "" : count < 1e18 ? detail::with_commas(std::llround(count)) : detail::graph::short_number(count);
}

std::vector<std::string> row_of(std::vector<std::string> texts, const detail::trace::Cost& cost, double padded,
                                double valid, bool has_ranks) {
  for (std::string& text : texts) text = detail::graph::printable(text);
  for (const double count :
       {static_cast<double>(cost.parameters), cost.flops, cost.bytes, static_cast<double>(cost.copies)})
    texts.push_back(count_or_blank(count));
  texts.push_back(valid < padded ? std::to_string(std::lround(100 * (1 - valid / padded))) + '%' : "");
  if (has_ranks) texts.push_back(count_or_blank(cost.sent));
  return texts;
}

}  // namespace

Graph::Graph() : recording_(detail::trace::start_recording()) {}

std::string Graph::dot(const DrawOptions& options) const { return detail::graph::to_dot(*recording_, options); }

std::string Graph::table(const DrawOptions& options) const {
  detail::TextTable table{
      {"scope", "operation", "result", "runs", "parameters", "FLOPs", "bytes", "copies", "padding"}};
  const bool has_ranks = std::any_of(recording_->nodes.begin(), recording_->nodes.end(),
                                     [](const detail::trace::Node& node) { return !node.over.empty(); });
  if (has_ranks) table.front().emplace_back("bytes sent");
  detail::trace::Cost total;
  for (const auto& [key, box] : detail::graph::outline_of(*recording_, options).boxes) {
    if (box.kind == detail::graph::Kind::parameter) continue;
    std::string title = (box.name.empty() ? "" : box.name + " = ") + detail::graph::title_of(box);
    if (!box.over.empty()) title += " over " + box.over;
    for (const std::string& view : box.views) title += ", " + view;
    const detail::trace::Form* form =
        box.kind == detail::graph::Kind::fault || box.results.empty() ? nullptr : box.results[0].get();
    const std::string result = !box.sentence.empty() ? "error" : form ? form->element + form->text : "unknown";
    table.push_back(row_of({path_of(*recording_, box.scope), title, result, std::to_string(box.runs)}, box.cost,
                           form ? static_cast<double>(form->padded) : 0, form ? static_cast<double>(form->valid) : 0,
                           has_ranks));
    total += box.cost;
  }
  double padded = 0;
  double valid = 0;
  for (const detail::trace::Node& node : recording_->nodes) {
    if (node.kind != detail::graph::Kind::operation && node.kind != detail::graph::Kind::recurrence) continue;
    padded += static_cast<double>(node.results[0]->padded);
    valid += static_cast<double>(node.results[0]->valid);
  }
  table.push_back(row_of({"total", "", "", ""}, total, padded, valid, has_ranks));
  std::string text = detail::format_table(table, 3);
  for (const std::string& error : errors()) text += error + '\n';
  return text;
}

Totals Graph::totals() const {
  DrawOptions each;
  each.compact = each.fold_repeats = false;
  each.depth = INT32_MAX;
  Totals totals;
  for (const auto& [key, box] : detail::graph::outline_of(*recording_, each).boxes) {
    totals.operations += box.is_source() || box.is_gradient ? 0 : 1;
    totals.parameters += box.cost.parameters;
    totals.flops += box.cost.flops;
    totals.bytes += box.cost.bytes;
    totals.layout_copies += box.cost.copies;
    totals.bytes_sent += box.cost.sent;
  }
  return totals;
}

std::vector<std::string> Graph::errors() const {
  std::vector<std::string> errors;
  for (const detail::trace::Node& node : recording_->nodes) {
    if (!node.sentence.empty()) errors.push_back(node.operation + ": " + node.detail + ": " + node.sentence);
  }
  return errors;
}

}  // namespace axial
