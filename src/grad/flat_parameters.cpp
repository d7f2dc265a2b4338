#include <axial/backend/host/tasks.hpp>
#include <axial/grad/flat_parameters.hpp>

namespace axial::detail::training {

SharedWeight plain_panels(SharedWeight parts, bool needs_bias, bool for_writing) {
  const kernels::cpu::PanelElements elements = kernels::cpu::elements_of(parts.weight.get());
  const bool is_plain = elements.weight && !parts.bias && (elements.bias || !needs_bias);
  // The owners are the layer, `parts` and this temporary. Dropping it orders the writes after the reads of any thread
  // that has let go of the weight.
  if (!is_plain || (for_writing && kernels::Weight(parts.weight).use_count() != 3))
    parts.weight = kernels::cpu::widened_copy(parts.weight.get(), (parts.bias ? parts.bias : parts.weight).get());
  parts.bias = nullptr;
  parts.format = WeightFormat::f32;
  return parts;
}

void Jobs::add(bool is_on_host, std::int64_t elements, std::function<void()> job) {
  // From here on, the kernels take several threads themselves.
  constexpr std::int64_t large = 1 << 17;
  if (!is_on_host || elements >= large) return job();
  waiting_.push_back(std::move(job));
  elements_ += elements;
}

void Jobs::finish() {
  // An element costs at least as much as two copies of one.
  kernels::cpu::parallel_for(kernels::cpu::threads_for(2 * static_cast<double>(elements_)),
                             static_cast<std::int64_t>(waiting_.size()), [&](std::int64_t i) { waiting_.data()[i](); });
}

void fail_on_lengths(const char* operation, const std::string& path, std::size_t own, std::size_t given) {
  fail<ShapeError>(operation,
                   {"the list", path.empty() ? "" : " ", path.c_str(), " has ", static_cast<std::int64_t>(own),
                    " items, but its gradient has ", static_cast<std::int64_t>(given)});
}

void check_same_shape(const char* operation, const std::string& path, const Dims& own, const Dims& given) {
  if (same_dims(own, given)) return;
  const std::string expected = describe(own);
  const std::string found = describe(given);
  fail<ShapeError>(operation,
                   {"the parameter", path.empty() ? "" : " ", path.c_str(), " is ", expected.c_str(),
                    ", but its gradient ", found == expected ? "has other lengths in " : "is ", found.c_str()});
}

void fail_on_empty(const char* operation, const std::string& path, bool is_layer) {
  fail<Error>(operation, {is_layer ? "the layer has no weight" : "the tensor has been moved from",
                          path.empty() ? "" : ": ", path.c_str()});
}

}  // namespace axial::detail::training
