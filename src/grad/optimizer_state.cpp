#include <algorithm>
#include <axial/grad/optimizer_state.hpp>
#include <axial/grad/tape.hpp>

namespace axial::detail::training {
namespace {

std::string matrix_sizes(const Shape<Row, Column>& shape) {
  return std::to_string(axial::size<Row>(shape)) + 'x' + std::to_string(axial::size<Column>(shape));
}

}  // namespace

Listed listed(std::string path, std::vector<ListedAxis> axes, kernels::Type type, bool may_pack) {
  const std::size_t first_column = axes.size() < 2 ? 0 : 1;
  std::int64_t columns = 1;
  for (std::size_t axis = first_column; axis < axes.size(); ++axis) columns *= axes[axis].size;
  const Shape<Row, Column> shape{Size<Row>{first_column == 0 ? 1 : axes[0].size}, Size<Column>{columns}};
  return {std::move(path), shape, type, may_pack, std::move(axes)};
}

void refuse_share(const char* operation, const std::vector<Listed>& parameters) {
  const auto is_whole = [](const Listed& parameter) {
    return std::none_of(parameter.axes.begin(), parameter.axes.end(), [](ListedAxis axis) { return axis.ranks; });
  };
  if (!tape::holds_share() || std::none_of(parameters.begin(), parameters.end(), is_whole)) return;
  fail<Error>(operation, {"the latest gradient is only this rank's share. Sum the shares first, with "
                          "gradient = all_reduce(mesh, std::move(gradient))"});
}

Ledger::Ledger(std::vector<Listed> parameters, std::vector<const char*> kinds, const optim::PathFilter& frozen,
               const optim::PathFilter& without_decay)
    : has_model_(true), kinds_(std::move(kinds)) {
  std::size_t floats = 0;
  std::size_t doubles = 0;
  for (Listed& parameter : parameters) {
    const bool is_frozen = frozen && frozen(parameter.path);
    const bool decays = !without_decay || !without_decay(parameter.path);
    const std::size_t count = is_frozen ? 0 : kinds_.size() + (kernels::is_short_float(parameter.type) ? 1 : 0);
    std::size_t& next = parameter.type == kernels::Type::f64 ? doubles : floats;
    places_.emplace(parameter.path, plans_.size());
    plans_.push_back({std::move(parameter), is_frozen, decays, next, count});
    next += count;
  }
}

std::string Ledger::name_of(const Plan& plan, std::size_t buffer) const {
  const std::string kind = buffer < kinds_.size() ? kinds_[buffer] : "master";
  return plan.parameter.path.empty() ? kind : kind + '.' + plan.parameter.path;
}

void Ledger::check_model(const char* operation, const std::vector<Listed>& parameters) const {
  if (!has_model_) fail<Error>(operation, {"the optimiser was made without a model"});
  for (const Listed& parameter : parameters) {
    const char* const path = parameter.path.c_str();
    if (places_.count(parameter.path) == 0)
      fail<ShapeError>(operation,
                       {"the model has the parameter ", path, ", which it lacked when the optimiser was made"});
    const Shape<Row, Column>& planned = plan(parameter.path).parameter.shape;
    if (parameter.shape == planned) continue;
    fail<ShapeError>(operation,
                     {"the parameter", *path ? " " : "", path, " has ", matrix_sizes(parameter.shape).c_str(),
                      " elements, but had ", matrix_sizes(planned).c_str(), " when the optimiser was made"});
  }
  // Both are in the order of the walk.
  for (std::size_t i = 0; i < plans_.size(); ++i) {
    const std::string& path = plans_[i].parameter.path;
    if (i >= parameters.size() || parameters[i].path != path)
      fail<ShapeError>(operation,
                       {"the model lacks the parameter ", path.c_str(), ", for which the optimiser was made"});
  }
}

void Ledger::check_buffer(const char* operation, const Plan& plan, std::size_t buffer,
                          const Shape<Row, Column>& shape) const {
  if (shape == plan.parameter.shape) return;
  fail<ShapeError>(operation, {"the loaded state ", name_of(plan, buffer).c_str(), " has ", matrix_sizes(shape).c_str(),
                               " elements, but its parameter has ", matrix_sizes(plan.parameter.shape).c_str()});
}

}  // namespace axial::detail::training
