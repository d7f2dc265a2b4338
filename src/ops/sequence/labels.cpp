// The parts of the operations on labels, and of the losses, that need no types.
#include <algorithm>
#include <axial/ops/sequence/labels.hpp>
#include <axial/ops/sequence/loss.hpp>
#include <cmath>

namespace axial::detail {
namespace {

/// The one of `inputs` positions that lies as far along as the position `i` of `outputs`.
std::int64_t aligned(std::int64_t i, std::int64_t inputs, std::int64_t outputs) {
  const double place = static_cast<double>(i + 1) * static_cast<double>(inputs + 1) / static_cast<double>(outputs + 1);
  return std::clamp<std::int64_t>(std::llrint(place) - 1, 0, inputs - 1);
}

}  // namespace

Picks kept_labels(const Sequences& labels, bool collapses, std::vector<std::int64_t> removed) {
  std::sort(removed.begin(), removed.end());
  Picks picks(labels.lengths.size());
  for (std::size_t sequence = 0; sequence < picks.size(); ++sequence) {
    for (std::int64_t i = 0; i < labels.lengths[sequence]; ++i) {
      const std::uint64_t key = *labels.entry(sequence, i);
      if (collapses && i > 0 && key == *labels.entry(sequence, i - 1)) continue;
      if (!std::binary_search(removed.begin(), removed.end(), kernels::integer_of(key))) picks[sequence].push_back(i);
    }
  }
  return picks;
}

Picks linear_alignments(const char* operation, Signature in, const std::vector<std::int64_t>& inputs,
                        const std::vector<std::int64_t>& outputs) {
  Picks picks(inputs.size());
  for (std::size_t sequence = 0; sequence < picks.size(); ++sequence) {
    if (inputs[sequence] == 0 && outputs[sequence] > 0) {
      fail<ShapeError>(operation, {"sequence ", static_cast<std::int64_t>(sequence), " along ", in,
                                   " has length 0, and cannot be aligned to ", outputs[sequence], " positions"});
    }
    for (std::int64_t i = 0; i < outputs[sequence]; ++i)
      picks[sequence].push_back(aligned(i, inputs[sequence], outputs[sequence]));
  }
  return picks;
}

Picks spread_labels(const Sequences& targets, const std::vector<std::int64_t>& lengths, std::int64_t blank) {
  Picks labels(lengths.size());
  for (std::size_t sequence = 0; sequence < labels.size(); ++sequence) {
    const std::int64_t count = targets.lengths[sequence];
    labels[sequence].resize(static_cast<std::size_t>(lengths[sequence]), blank);
    for (std::int64_t i = 0; i < std::min(count, lengths[sequence]); ++i) {
      labels[sequence].data()[aligned(i, std::max(count, lengths[sequence]), count)] =
          kernels::integer_of(*targets.entry(sequence, i));
    }
  }
  return labels;
}

void check_share(const char* operation, const char* name, double value) {
  if (!(value >= 0 && value <= 1))
    fail<Error>(operation, {name, " must be from 0 to 1, but is ", std::to_string(value).c_str()});
}

void check_huber_delta(double delta) {
  if (!(delta > 0)) fail<Error>("huber_loss", {"delta must be positive, but is ", std::to_string(delta).c_str()});
}

double target_entropy(double smoothing, double low) {
  const auto term = [](double mass, double each) { return each > 0 ? -mass * std::log(each) : 0; };
  return term(1 - smoothing, 1 - smoothing) + term(smoothing, low);
}

void check_label(const char* operation, Signature axis, std::int64_t label, std::int64_t size) {
  if (label < 0 || label >= size) fail_on_id(operation, axis, label, size);
}

void check_label(const char* operation, const Dims& dims, int axis, std::int64_t label) {
  check_label(operation, dims.name(axis), label, dims.size(axis));
  if (!dims.lengths(axis)) return;
  dims.for_each_sequence(
      axis, [&](const Point& point) { check_label(operation, dims.name(axis), label, dims.length(axis, point)); });
}

}  // namespace axial::detail
