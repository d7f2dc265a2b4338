// The parts of reflection that need no types.
#include <algorithm>
#include <axial/reflect/files.hpp>
#include <axial/reflect/parameters.hpp>

#include "text_table.hpp"

namespace axial {

std::function<std::string(const std::string&)> replacing(std::vector<std::pair<std::string, std::string>> pairs) {
  return [pairs = std::move(pairs)](const std::string& path) {
    std::string name = '.' + path + '.';
    for (const auto& [from, to] : pairs) {
      const std::string old_parts = '.' + from + '.';
      const std::string new_parts = to.empty() ? "." : '.' + to + '.';
      for (std::size_t at = name.find(old_parts); at != std::string::npos;
           at = name.find(old_parts, at + new_parts.size() - 1))
        name.replace(at, old_parts.size(), new_parts);
    }
    return name.substr(1, name.size() - 2);
  };
}

namespace detail {

std::optional<std::string> Audit::find(const std::string& path, const std::function<void(const std::string&)>& check) {
  const std::string name = naming_.name_of ? naming_.name_of(path) : path;
  if (!file_.contains(name)) {
    missing_.push_back('"' + name + '"' + (name == path ? "" : ", for " + path));
    return std::nullopt;
  }
  taken_.insert(name);
  const auto without_path = [&](const Error& error) {
    return std::string(error.what()).substr(file_.path().size() + 2);
  };
  try {
    check(name);
    return name;
  } catch (const ShapeError& error) {
    misshapen_.push_back(without_path(error));
  } catch (const FormatError& error) {
    mistyped_.push_back(without_path(error));
  }
  return std::nullopt;
}

bool Audit::finds_any(const std::function<void()>& visit) {
  const std::size_t taken = taken_.size();
  const std::size_t missing = missing_.size();
  visit();
  if (taken_.size() == taken) missing_.resize(missing);
  return taken_.size() > taken;
}

void Audit::finish() const {
  std::vector<std::string> unexpected;
  for (const std::string& name : file_.names()) {
    const auto starts_name = [&](const std::string& start) { return name.rfind(start, 0) == 0; };
    if (taken_.count(name) == 0 && std::none_of(naming_.ignored.begin(), naming_.ignored.end(), starts_name))
      unexpected.push_back('"' + name + '"');
  }
  std::string lines;
  const auto list = [&](const char* kind, const std::vector<std::string>& faults) {
    for (const std::string& fault : faults) lines += std::string("\n  ") + kind + ' ' + fault;
  };
  list("missing", missing_);
  list("unexpected", unexpected);
  list("misshapen", misshapen_);
  list("mistyped", mistyped_);
  if (lines.empty()) return;
  const std::string message = file_.path() + ": the file does not fit the model:" + lines;
  if (missing_.empty() && unexpected.empty() && mistyped_.empty()) throw ShapeError(message);
  throw FormatError(message);
}

void check_bias(const TensorFile& file, const std::string& name, std::int64_t size, std::int64_t outputs) {
  if (size == outputs) return;
  throw ShapeError(file.path() + ": tensor \"" + name + "\": its size is " + std::to_string(size) +
                   ", but its weight has " + std::to_string(outputs) + " outputs");
}

std::string format_parameters(const std::vector<ParameterRow>& rows) {
  TextTable table{{"parameter", "shape", "count"}};
  std::int64_t total = 0;
  for (const ParameterRow& row : rows) {
    table.push_back({row.path, row.description, with_commas(row.count)});
    total += row.count;
  }
  table.push_back({"total", "", with_commas(total)});
  return format_table(table, 2);
}

}  // namespace detail
}  // namespace axial
