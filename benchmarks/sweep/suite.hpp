// What the sweep's driver sees of the rows of operations.inc.
#pragma once

#include <axial/axial.hpp>
#include <functional>
#include <map>
#include <memory>
#include <string>

namespace sweep {

/// A tensor without its type. `owner` keeps the memory that the other members point to.
struct Result {
  std::shared_ptr<const void> owner;
  const void* data;
  axial::detail::kernels::Type type;
  axial::detail::Dims dims;
  std::vector<std::int64_t> strides;
};

template <class X>
Result result_of(X&& x) {
  const auto kept = std::make_shared<const std::decay_t<X>>(std::forward<X>(x));
  const auto strides = axial::detail::strides_of(*kept);
  return {kept,
          kept->data(),
          axial::detail::kernel_type<axial::element_t<std::decay_t<X>>>,
          axial::detail::dims(kept->shape()),
          {strides.begin(), strides.end()}};
}

/// Runs once. Unless it is given null, it keeps the result there.
using Work = std::function<void(Result* result)>;

template <class X>
void deliver(X&& x, Result* result) {
  if (result)
    *result = result_of(std::forward<X>(x));
  else
    asm volatile("" : : "r"(&x) : "memory");
}

/// The work on one set of operands, by name: "Axial softmax", "plain softmax", or "operand x" for that operand itself.
using Suite = std::map<std::string, Work>;

struct Sizes {
  std::vector<std::int64_t> lengths;
  std::int64_t time;
  std::int64_t channels;
};

Suite batch_major(const Sizes& sizes);
Suite time_major(const Sizes& sizes);
Suite channels_first(const Sizes& sizes);

}  // namespace sweep
