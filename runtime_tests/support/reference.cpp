#include "reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace reference {
namespace {

Position without(Position position, const Names& gone) {
  for (const std::string& name : gone) position.erase(name);
  return position;
}

/// The axes of `a` that `b` lacks. Neither is empty.
Names own_axes(const Table& a, const Table& b) {
  Names names;
  for (const auto& [name, index] : a.begin()->first) {
    if (b.begin()->first.count(name) == 0) names.push_back(name);
  }
  return names;
}

std::string describe(const Position& position) {
  std::string text = "at (";
  for (const auto& [name, index] : position) text += ' ' + name + '=' + std::to_string(index);
  return text + " ): ";
}

}  // namespace

Table join(const Table& a, const Table& b, const std::function<double(double, double)>& combine) {
  if (a.empty() || b.empty()) return {};
  const Names only_a = own_axes(a, b);
  const Names only_b = own_axes(b, a);
  std::multimap<Position, const Table::value_type*> by_shared;
  for (const auto& entry : b) by_shared.emplace(without(entry.first, only_b), &entry);
  Table result;
  for (const auto& [position, value] : a) {
    for (auto [match, end] = by_shared.equal_range(without(position, only_a)); match != end; ++match) {
      Position both = position;
      both.insert(match->second->first.begin(), match->second->first.end());
      result[both] = combine(value, match->second->second);
    }
  }
  return result;
}

Table apply(const Table& a, const std::function<double(double)>& function) {
  Table result = a;
  for (auto& entry : result) entry.second = function(entry.second);
  return result;
}

Table reduce(const Table& a, const Names& gone, const std::function<double(const Values&)>& function) {
  std::map<Position, Values> groups;
  for (const auto& [position, value] : a) groups[without(position, gone)].push_back(value);
  Table result;
  for (const auto& [position, values] : groups) result[position] = function(values);
  return result;
}

Table select(const Table& a, const std::string& axis, std::int64_t position) {
  Table result;
  for (const auto& [at, value] : a) {
    if (at.at(axis) == position) result[without(at, {axis})] = value;
  }
  return result;
}

double sum(const Values& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

double mean(const Values& values) { return sum(values) / static_cast<double>(values.size()); }

double variance(const Values& values) {
  const double center = mean(values);
  double total = 0;
  for (const double value : values) total += (value - center) * (value - center);
  return total / static_cast<double>(values.size());
}

Table dot(const Table& a, const Table& b, const Names& gone) {
  return reduce(join(a, b, std::multiplies<>()), gone, sum);
}

Table softmax(const Table& a, const std::string& axis) {
  const Table exponentials = reference::apply(a, [](double value) { return std::exp(value); });
  return join(exponentials, reduce(exponentials, {axis}, sum),
              [](double value, double total) { return total == 0 ? 0 : value / total; });
}

Table layer_norm(const Table& a, const std::string& axis, double epsilon) {
  return join(join(a, reduce(a, {axis}, mean), std::minus<>()), reduce(a, {axis}, variance),
              [&](double centered, double spread) { return centered / std::sqrt(spread + epsilon); });
}

bool is_close(double found, double expected, double tolerance) {
  if (std::isnan(expected)) return std::isnan(found);
  return found == expected ||
         (std::isfinite(expected) && std::abs(found - expected) <= tolerance * std::max(1.0, std::abs(expected)));
}

std::string difference(const Table& found, const Table& expected, double tolerance, const double* of_nothing) {
  for (const auto& [position, value] : expected) {
    if (found.count(position) == 0) return describe(position) + "no entry";
  }
  for (const auto& [position, value] : found) {
    const auto entry = expected.find(position);
    if (entry == expected.end() && !of_nothing) return describe(position) + "an entry too many";
    const double wanted = entry == expected.end() ? *of_nothing : entry->second;
    if (!is_close(value, wanted, tolerance))
      return describe(position) + std::to_string(value) + ", not " + std::to_string(wanted);
  }
  return "";
}

void walk(const std::vector<Axis>& axes, const std::function<void(const Position&, std::int64_t, bool)>& visit) {
  std::int64_t count = 1;
  Position sizes;
  for (const Axis& axis : axes) count *= sizes[axis.name] = axis.size;
  for (std::int64_t element = 0; element < count; ++element) {
    Position position;
    std::int64_t offset = 0;
    std::int64_t rest = element;
    for (const Axis& axis : axes) {
      position[axis.name] = rest % axis.size;
      offset += rest % axis.size * axis.stride;
      rest /= axis.size;
    }
    bool valid = true;
    for (const Axis& axis : axes) {
      std::int64_t sequence = 0;
      for (const std::string& parent : axis.parents) sequence = sequence * sizes[parent] + position[parent];
      valid = valid && (axis.lengths.empty() || position[axis.name] < axis.lengths[sequence]);
    }
    visit(position, offset, valid);
  }
}

}  // namespace reference
