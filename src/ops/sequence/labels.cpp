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
  // Adding 2^52 rounds to the nearest even integer, as `llrint` would in a call.
  return std::clamp<std::int64_t>(static_cast<std::int64_t>(place + 0x1p52 - 0x1p52) - 1, 0, inputs - 1);
}

}  // namespace

Selection kept_labels(const Sequences& labels, bool collapses, const std::vector<std::int64_t>& removed) {
  const auto count = static_cast<std::int64_t>(removed.size());
  return kernels::cpu::select_absent(labels, {{}, removed.data(), kernels::Type::i64, {count}, count, 1}, collapses);
}

PickTable linear_alignments(const char* operation, Signature in, const std::vector<std::int64_t>& inputs,
                            std::vector<std::int64_t> outputs, std::int64_t size) {
  PickTable picks(std::move(outputs), size);
  for (std::int64_t sequence = 0; sequence < static_cast<std::int64_t>(inputs.size()); ++sequence) {
    const std::int64_t length = inputs.data()[sequence];
    const std::int64_t count = picks.counts().data()[sequence];
    if (length == 0 && count > 0) {
      fail<ShapeError>(operation, {"sequence ", sequence, " along ", in, " has length 0, and cannot be aligned to ",
                                   count, " positions"});
    }
    std::int64_t* const row = picks.row(sequence);
    for (std::int64_t i = 0; i < count; ++i) row[i] = aligned(i, length, count);
  }
  return picks;
}

void spread_labels(const Sequences& targets, const std::vector<std::int64_t>& lengths, std::int64_t blank, void* out,
                   std::int64_t size) {
  kernels::with_type(targets.type, [&](auto zero) {
    using T = decltype(zero);
    if constexpr (std::is_integral_v<T>) {
      for (std::int64_t sequence = 0; sequence < targets.count(); ++sequence) {
        const std::int64_t count = targets.lengths.data()[sequence];
        const std::int64_t length = lengths.data()[sequence];
        const auto* const labels = static_cast<const T*>(targets.entry(sequence, 0));
        T* const row = static_cast<T*>(out) + sequence * size;
        std::fill_n(row, length, static_cast<T>(blank));
        for (std::int64_t i = 0; i < std::min(count, length); ++i)
          row[aligned(i, std::max(count, length), count)] = labels[i];
      }
    }
  });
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
