// How an operation raises an error.
#pragma once

#include <axial/backend/recorder.hpp>

namespace axial::detail {

/// Used as `return reject<Rule>(sizeof(Raised<Rule, X>), __func__, x)`. Taking that size stops the build with the
/// error's message, and doing so in the operation itself keeps helpers out of the compiler's trace. Only a `Sketch`
/// gets further.
template <class Rule, class... Xs>
Invalid reject(std::size_t /*size_of_rule*/, const char* operation, const Xs&... xs) {
  return {{}, trace::record_fault(operation, &signature_of<Diagnosis<Rule, Xs...>>, trace::arguments_of(xs...))};
}

/// The same for an operation that gives a struct of results.
template <template <class...> class Results, class... Parts>
Results<Parts...> all_failed(const Results<Parts...>& /*form*/, const Invalid& failed) {
  return {Parts(failed)...};
}

[[noreturn]] void fail_on_division(const char* operation);
[[noreturn]] void fail_on_id(const char* operation, Signature axis, std::int64_t id, std::int64_t length);
[[noreturn]] void fail_on_row(const char* operation, Signature axis, const kernels::BadRow& bad);

}  // namespace axial::detail
