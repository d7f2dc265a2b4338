// The backend of `Trace` and `Sketch`, and what operations do for them.
#pragma once

#include <axial/backend/recorder.hpp>
#include <axial/tensor/erase.hpp>

namespace axial {
namespace detail {

template <class T>
std::string element_name() {
  return is_index_v<T> ? detail::name_of<T>() : kernels::name_of(kernel_type<T>);
}

namespace trace {

template <class T, class S>
FormPtr form_of(const S& shape) {
  return trace::form_of(detail::dims(shape), detail::element_name<T>(), sizeof(T));
}

template <class X>
Argument argument(const X& x) {
  return {Access::storage(x), trace::form_of<element_t<X>>(x.shape())};
}

/// `add(arguments, x)` appends what `x` stands for, if anything.
template <class X>
struct ArgumentsOf {
  static void add([[maybe_unused]] Arguments& arguments, [[maybe_unused]] const X& x) {
    if constexpr (std::is_same_v<X, Invalid> || std::is_same_v<X, InvalidShape>) {
      arguments.push_back({{}, nullptr, x.fault});
    } else if constexpr (is_shape_v<X> && !is_error_v<shape_t<X>>) {
      arguments.push_back({{}, trace::form_of(detail::dims(x), "", 0)});
    }
  }
};
template <class T, class Space, class... Axes>
struct ArgumentsOf<Tensor<T, Space, Axes...>> {
  template <class X>
  static void add([[maybe_unused]] Arguments& arguments, [[maybe_unused]] const X& x) {
    if constexpr (!is_error_v<shape_t<X>>) arguments.push_back(trace::argument(x));
  }
};
template <class T, class Space, class... Axes>
struct ArgumentsOf<View<T, Space, Axes...>> : ArgumentsOf<Tensor<T, Space, Axes...>> {};
template <class T>
struct ArgumentsOf<Scalar<T>> {
  static void add(Arguments& arguments, const Scalar<T>& x) {
    arguments.push_back({{}, nullptr, {}, true, static_cast<double>(kernels::bit_cast<Stored<T>>(x.value))});
  }
};
template <class X>
struct ArgumentsOf<std::vector<X>> {
  static void add(Arguments& arguments, const std::vector<X>& list) {
    for (const X& x : list) ArgumentsOf<X>::add(arguments, x);
  }
};

template <class... Xs>
Arguments arguments_of(const Xs&... xs) {
  Arguments arguments;
  (ArgumentsOf<Xs>::add(arguments, xs), ...);
  return arguments;
}

struct Recorder {
  static constexpr bool exists = true;

  static Allocation allocate(const char* /*operation*/, std::int64_t /*count*/, std::size_t /*element_size*/) {
    return trace::allocate();
  }

  static const std::int64_t* lengths(const char* /*operation*/, const Dims& dims, int axis) {
    return dims.lengths(axis);
  }

  template <class Call, class Joint, class... Typed>
  static auto run(const char* operation, const Call& call, const Joint& joint, const Typed&... typed) {
    trace::record(operation, trace::work_of(call, detail::dims(joint)), trace::arguments_of(typed...),
                  std::is_same_v<Call, kernels::Scatter> ? 1 : 0);
    if constexpr (std::is_base_of_v<kernels::Lookup, Call>)
      return kernels::BadId{};
    else
      return true;
  }

  template <class Joint, class... Parameters>
  static kernels::Weight run(const char* /*operation*/, const kernels::PackWeight& /*call*/, const Joint& /*joint*/,
                             const Parameters&... parameters) {
    const auto kept = std::make_shared<const Arguments>(trace::arguments_of(parameters...));
    for (const Argument& parameter : *kept) mark_parameter(parameter.storage);
    return kept;
  }

  template <class Call, class Joint, class First, class Second>
  static void run(const char* operation, [[maybe_unused]] const Call& call, const kernels::Weight& weight,
                  [[maybe_unused]] const Joint& joint, const First& first, const Second& second) {
    Arguments arguments = trace::arguments_of(first, second);
    for (const Argument& parameter : *static_cast<const Arguments*>(weight.get())) arguments.push_back(parameter);
    Work work;
    if constexpr (std::is_same_v<Call, kernels::Linear>)
      work = trace::work_of(call, detail::dims(joint), detail::extent<mp_back<AxesOf<First>>>(first.shape()));
    trace::record(operation, work, arguments, 0);
  }

  template <class Formula, class Joint, class... Typed>
  static bool map(const char* operation, const kernels::Map& /*call*/, const Joint& joint, const Typed&... typed) {
    trace::record(operation, trace::work_of(&signature_of<Formula>, detail::dims(joint)), trace::arguments_of(typed...),
                  0);
    return true;
  }

  template <class Out, class In>
  static void transfer([[maybe_unused]] Out& out, const In& /*in*/) {
    if constexpr (is_traced_v<Out>)
      trace::mark_input(trace::arguments_of(out)[0]);
    else
      fail<Error>("to<Host>",
                  {"a tensor in ", &signature_of<space_t<In>>, " has no values to read, or to decide a shape by"});
  }
};

struct NoOperation {
  explicit NoOperation(const char* /*name*/) {}
  void unroll(const std::vector<std::int64_t>& /*active*/, bool /*reversed*/) const {}
};

}  // namespace trace

template <>
struct Backend<Trace> : trace::Recorder {};
template <>
struct Backend<Sketch> : trace::Recorder {};

/// An operation that makes a view or several calls starts with one of these, to be one node under its own name.
template <class... Xs>
using AsOne = mp_if_c<(is_traced_v<Plain<Xs>> || ...), trace::OneOperation, trace::NoOperation>;

/// A traced tensor whose elements come from outside.
template <class T, class Space, class S>
TensorOf<T, Space, S> given(const S& shape) {
  auto out = detail::uninitialized<T, Space>("placeholder", shape);
  trace::mark_input(trace::argument(out));
  return out;
}

/// Gives `tensor` back. If it is traced, it is a parameter with that name.
template <class X>
X as_parameter([[maybe_unused]] std::string_view name, X tensor) {
  if constexpr (is_traced_v<X>) {
    trace::set_name(Access::storage(tensor), name);
    trace::mark_parameter(Access::storage(tensor));
  }
  return tensor;
}

/// Used as `return reject<Rule>(sizeof(Raised<Rule, X>), __func__, x)`. Taking that size stops the build with the
/// error's message, and doing so in the operation itself keeps helpers out of the compiler's trace. Only a `Sketch`
/// gets further.
template <class Rule, class... Xs>
Invalid reject(std::size_t /*size_of_rule*/, const char* operation, const Xs&... xs) {
  return {{}, trace::record_fault(operation, &signature_of<Rule>, trace::arguments_of(xs...))};
}

/// The same for an operation that gives a struct of results.
template <template <class...> class Results, class... Parts>
Results<Parts...> all_failed(const Results<Parts...>& /*form*/, const Invalid& failed) {
  return {Parts(failed)...};
}

}  // namespace detail

/// While it lives, what this thread records belongs to a part with this name. It changes no result, in any space.
class NameScope {
 public:
  explicit NameScope(std::string_view name);
  NameScope(const NameScope&) = delete;
  NameScope& operator=(const NameScope&) = delete;
  ~NameScope();

 private:
  std::shared_ptr<detail::trace::Recording> recording_;
  int enclosing_ = 0;
};

/// Gives `x` back. In a graph, its node has that name.
template <class X, detail::if_operand<X> = 0>
X named([[maybe_unused]] std::string_view name, X&& x) {
  if constexpr (detail::is_traced_v<detail::Plain<X>> &&
                (detail::is_tensor_v<detail::Plain<X>> || detail::is_view_v<detail::Plain<X>>))
    detail::trace::set_name(detail::Access::storage(x), name);
  return std::forward<X>(x);
}

}  // namespace axial
