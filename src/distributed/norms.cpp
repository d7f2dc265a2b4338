#include <axial/distributed/norms.hpp>
#include <set>

namespace axial::detail::ranks {

optim::PathFilter not_counted_here(const char* operation, const std::vector<Line>& lines,
                                   const std::vector<Parameter>& parameters, const optim::PathFilter& frozen) {
  std::set<std::string> elsewhere;
  for (const Line& line : lines) {
    agree_on_parameters(operation, operation, line, parameters);
    for (const Parameter& parameter : parameters) {
      if (line.rank() > 0 && !parameter.is_split_over(line)) elsewhere.insert(parameter.path);
    }
  }
  return [elsewhere = std::move(elsewhere), frozen](const std::string& path) {
    return elsewhere.count(path) > 0 || (frozen && frozen(path));
  };
}

}  // namespace axial::detail::ranks
