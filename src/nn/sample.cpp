// The options of `sample`, checked and spread over the rows.
#include <algorithm>
#include <axial/backend/random.hpp>
#include <axial/backend/replay.hpp>
#include <axial/nn/sample.hpp>
#include <cmath>

namespace axial::detail {
namespace {

/// `row` is -1 for options that all rows share.
kernels::Sampling checked_sampling(const SampleOptions& options, std::int64_t row) {
  const auto refuse = [&](const char* option, const char* range, const std::string& value) {
    const std::string whose = row < 0 ? "" : " of row " + std::to_string(row);
    fail<Error>("sample", {option, whose.c_str(), " must be ", range, ", but is ", value.c_str()});
  };
  if (!std::isfinite(options.temperature) || options.temperature < 0)
    refuse("the temperature", "finite and at least 0", std::to_string(options.temperature));
  if (options.top_k < 0) refuse("top_k", "at least 0", std::to_string(options.top_k));
  if (!(options.top_p >= 0 && options.top_p <= 1)) refuse("top_p", "from 0 to 1", std::to_string(options.top_p));
  return {options.temperature, options.top_k, options.top_p, options.seed, options.step};
}

std::size_t count_rows(const Dims& rows) {
  std::size_t count = 1;
  for (int axis = 0; axis < rows.rank(); ++axis) count *= static_cast<std::size_t>(rows.size(axis));
  return count;
}

}  // namespace

std::vector<kernels::Sampling> samplings_for(const Dims& rows, const SampleOptions& options) {
  std::vector<kernels::Sampling> samplings(count_rows(rows), checked_sampling(options, -1));
  const auto count = static_cast<std::int64_t>(samplings.size());
  std::int64_t stride = 1;
  for (int axis = rows.rank() - 1; count > 1 && axis >= 0; stride *= rows.size(axis--)) {
    // An axis counts by its name, so neither the storage order nor the padding changes a row's seed.
    std::uint64_t name = 0;
    for (const char letter : type_in(rows.name(axis)()))
      name = kernels::mix_bits(name + static_cast<unsigned char>(letter));
    for (std::int64_t row = 0; row < count; ++row) {
      const std::int64_t position = row / stride % rows.size(axis);
      if (position > 0) samplings.data()[row].seed += kernels::bits_at(name, position);
    }
  }
  return samplings;
}

std::vector<kernels::Sampling> samplings_for(const Dims& rows, const OptionsForEachRow& options) {
  const auto count = static_cast<std::int64_t>(options.list.size());
  if (options.list.size() != count_rows(rows)) {
    fail<ShapeError>("sample", {"there are ", static_cast<std::int64_t>(count_rows(rows)),
                                " rows of logits, but options for ", count});
  }
  std::vector<kernels::Sampling> samplings;
  samplings.reserve(options.list.size());
  for (std::int64_t row = 0; row < count; ++row) samplings.push_back(checked_sampling(options.list.data()[row], row));
  return samplings;
}

void check_sample(const kernels::DrawTokens& call, const std::vector<kernels::Sampling>& samplings, Signature axis,
                  bool may_be_captured) {
  if (const std::int64_t size = call.domain.axes[call.axis].size; size > kernels::most_logits)
    fail<ShapeError>("sample", {axis, " has the size ", size, ", and the most is ", kernels::most_logits});
  if (!may_be_captured || !captured_replays() || call.steps.data) return;
  if (std::any_of(samplings.begin(), samplings.end(), [](const auto& row) { return row.temperature > 0; })) {
    fail<CudaError>("sample", {"each replay would repeat the same random numbers. Pass a tensor of steps that changes "
                               "between replays, as in sample<Vocab>(logits, options, cache.lengths_tensor())"});
  }
}

}  // namespace axial::detail
