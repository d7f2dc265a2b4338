#include <algorithm>
#include <axial/distributed/census.hpp>
#include <axial/distributed/parameter_list.hpp>

namespace axial::detail::ranks {
namespace {

/// What the ranks along the `line` share of its shape.
std::string shared_shape(const Parameter& parameter, const Line& line) {
  if (!parameter.is_split_over(line)) return parameter.shape;
  // Parts may be padded differently.
  if (parameter.has_lengths) return "";
  std::string sizes;
  for (const training::ListedAxis& axis : parameter.axes)
    sizes += (sizes.empty() ? "" : ", ") + (axis.ranks == line.name ? "a part" : std::to_string(axis.size));
  return '[' + sizes + ']';
}

}  // namespace

bool Parameter::is_split_over(const Line& line) const {
  return std::any_of(axes.begin(), axes.end(), [&](const auto& axis) { return axis.ranks == line.name; });
}

void agree_on_parameters(const char* operation, const std::string& plan, const Line& line,
                         const std::vector<Parameter>& parameters, bool sends_panels) {
  std::string text;
  for (const Parameter& parameter : parameters) {
    text += "the parameter \"" + parameter.path + "\" of " + parameter.kind + shared_shape(parameter, line);
    if (sends_panels && parameter.is_in_panels) text += std::string(", packed as for AXIAL_CPU_TARGET=") + cpu_target();
    text += '\n';
  }
  agree_on_lines(operation, *line.job, plan + " of a model over " + type_in(line.name()), text, &line);
}

}  // namespace axial::detail::ranks
