// The steps of copies and elementwise formulas, which are the calls that may write in place.
#include <algorithm>
#include <axial/grad/chain_rule.hpp>
#include <cstring>

#include "entry.hpp"

namespace axial::detail::tape {
namespace {

/// An input of a map that has a gradient.
struct Branch {
  Slot slot;
  CompiledFormula adjoint;
  Array slope = {};
};

/// A value that the derivatives read. A number is kept here.
struct KeptSource {
  int source;
  Array values;
  bool is_number = false;
  std::int64_t number = 0;
};

class MapStep {
 public:
  MapStep(Pass& pass, const Dims& joint) : pass_(pass), positions_(joint) {}

  void operator()(const Array& adjoint) const {
    std::vector<Array> values;
    values.reserve(kept_.size());
    for (const KeptSource& kept : kept_) {
      values.push_back(pass_.read(positions_, kept.values));
      if (kept.is_number) values.back().operand.data = const_cast<std::int64_t*>(&kept.number);
    }
    for (const Branch& branch : branches_) {
      if (!branch.adjoint.run) {
        pass_.add(branch.slot, positions_, adjoint);
        continue;
      }
      const auto sources = [&](int source) {
        if (source == adjoint_source) return adjoint.operand;
        return branch.slope.operand.data ? branch.slope.operand : values.data()[find(source)].operand;
      };
      pass_.add_map(branch.slot, positions_, [&](const Operand& out, const Operand& total) {
        pass_.map(positions_, branch.adjoint, out, total, sources);
      });
    }
  }

  const Positions& positions() const { return positions_; }
  std::vector<Branch>& branches() { return branches_; }

  /// Keeps the inputs that the branches read, and says whether they read the result.
  bool keep_inputs(const Entry& entry, const Site& site, const kernels::Map& call) {
    bool reads_result = false;
    for (const Branch& branch : branches_) {
      for (int i = 0; !branch.slope.operand.data && i < branch.adjoint.input_count; ++i) {
        const int source = branch.adjoint.sources[i];
        const int input = source - first_input_source;
        reads_result = reads_result || source == result_source;
        if (input < 0 || find(source) < static_cast<std::ptrdiff_t>(kept_.size())) continue;
        const Operand& operand = call.inputs[input];
        KeptSource& kept = kept_.emplace_back(KeptSource{source, entry.keep(input, operand), !site.inputs[input]});
        if (kept.is_number) std::memcpy(&kept.number, operand.data, static_cast<std::size_t>(size_of(operand.type)));
      }
    }
    return reads_result;
  }

  void keep_result(Array result) { kept_.push_back({result_source, std::move(result)}); }

 private:
  std::ptrdiff_t find(int source) const {
    return std::find_if(kept_.begin(), kept_.end(), [&](const KeptSource& kept) { return kept.source == source; }) -
           kept_.begin();
  }

  Pass& pass_;
  Positions positions_;
  std::vector<Branch> branches_;
  std::vector<KeptSource> kept_;
};

/// The slope of the call by one of its `inputs`, at each position.
Array slope_at_once(Pass& pass, const Positions& positions, const kernels::Map& call, const MapInput* inputs, int by) {
  const Type type = computed_as(call.inputs[by].type);
  std::vector<Array> values(static_cast<std::size_t>(call.input_count));
  const Array one = pass.number(1, computed_as(call.out.type));
  Array slope = pass.dense(positions, type);
  pass.map(positions, inputs[by].slope, slope.operand, pass.zero(type), [&](int source) {
    if (source == adjoint_source) return one.operand;
    const int input = source % derivative_step - first_input_source;
    Array& value = values.data()[input];
    if (!value.operand.data) value = pass.read(positions, {{}, call.inputs[input]});
    Operand operand = value.operand;
    if (source >= derivative_step)
      operand.data = const_cast<void*>(inputs[input].derivative(operand.data, source / derivative_step - 1));
    return operand;
  });
  return slope;
}

/// How a step treats the adjoint of a result that had one `before`. It drops the branch of an `x` in `x += y`.
Step::Write kind_of_write(const Slot& before, int rank, std::vector<Branch>& branches) {
  const auto is_in_result = [&](const Branch& branch) { return branch.slot.shadow == before.shadow; };
  const auto own = std::find_if(branches.begin(), branches.end(), is_in_result);
  if (own == branches.end()) return Step::Write::replaces;
  const std::int64_t* const strides = before.layout.strides;
  if (own->adjoint.run || own->slot.offset != before.offset ||
      !std::equal(strides, strides + rank, own->slot.layout.strides) ||
      std::any_of(own + 1, branches.end(), is_in_result))
    return Step::Write::replaces_own_input;
  branches.erase(own);
  return Step::Write::adds;
}

}  // namespace

void record(const Site& site, const kernels::Map& call, const MapInput* inputs) {
  Entry entry(site);
  std::vector<Branch> branches;
  std::vector<int> numbers;
  for (int i = 0; i < call.input_count; ++i) {
    if (Slot slot = inputs[i].has_slope ? entry.input(i, call.inputs[i]) : Slot{}) {
      branches.push_back({std::move(slot), inputs[i].adjoint});
      numbers.push_back(i);
    }
  }
  const Slot before = entry.old_result(call.out);
  if (!entry.has_gradient()) return entry.undo_if_needed(call.out);

  MapStep step(entry.pass(), site.joint);
  for (std::size_t i = 0; i < branches.size(); ++i) {
    if (inputs[numbers[i]].slope.run)
      branches[i].slope = slope_at_once(entry.pass(), step.positions(), call, inputs, numbers[i]);
  }
  const Step::Write write = kind_of_write(before, call.domain.rank, branches);
  step.branches() = std::move(branches);
  // Going back, the old values return after a step that reads the result, and before one that reads its inputs.
  const bool reads_result = step.keep_inputs(entry, site, call);
  if (reads_result) {
    entry.undo_if_needed(call.out);
    step.keep_result(entry.keep_result(call.out));
  }
  const Positions written = step.positions();
  entry.push(call.out, written, std::move(step), write);
  if (!reads_result) entry.undo_if_needed(call.out);
}

void record(const Site& site, const kernels::Copy& call) {
  const MapInput input{true};
  record(site, kernels::Map{call.domain, call.out, &call.in, 1}, &input);
}

}  // namespace axial::detail::tape
