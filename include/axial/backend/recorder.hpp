// What the spaces without elements tell the graph that this thread is recording. With none, they record nothing.
#pragma once

#include <axial/backend/operands.hpp>
#include <string_view>

namespace axial::detail {

template <class T>
std::string element_name() {
  return is_index_v<T> ? detail::name_of<T>() : kernels::name_of(kernel_type<T>);
}

namespace trace {

struct Recording;

/// An element type and a shape.
struct Form;
using FormPtr = std::shared_ptr<const Form>;

FormPtr form_of(const Dims& dims, std::string element, std::size_t element_size);

/// A tensor, view, number, shape or failed result. It has what applies to it.
struct Argument {
  Storage storage = {};
  FormPtr form = nullptr;
  Fault fault = {};
  bool is_number = false;
  double number = 0;
};
using Arguments = std::vector<Argument>;

template <class T, class S>
FormPtr form_of(const S& shape) {
  return trace::form_of(detail::dims(shape), detail::element_name<T>(), sizeof(T));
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

/// One call of a kernel.
struct Work {
  /// The valid positions that it visits.
  std::int64_t positions = 0;
  double flops = 0;
  bool is_copy = false;
  /// The axes that it works along, or the functions that it fuses.
  std::string detail = {};
};

/// A buffer without memory. Its pointer is not null, and must not be followed.
Allocation allocate();

/// The first argument is written, and the others are read.
void record(const char* operation, const Work& work, const Arguments& arguments);

/// The storage of a new view of `source`.
Storage record_view(const Argument& source, FormPtr form);

/// Makes a new buffer one whose elements come from outside.
void mark_input(const Argument& tensor);

void set_name(const Storage& storage, std::string_view name);
void mark_parameter(const Storage& storage);

/// Records that `rule`, an error or an earlier failure, stopped an operation. Throws `ShapeError` if nothing records.
/// Only an error from outside errors.hpp needs its `own_sentence`.
Fault record_fault(const char* operation, Signature rule, const Arguments& arguments,
                   const char* own_sentence = nullptr);

/// Gives a `shape` the sizes that its axes last had before `fault`.
void guess_sizes(const DimsWriter& shape, Fault fault);

/// Makes `tensor` the result of the failed operation.
void mark_failed(const Argument& tensor, Fault fault);

/// While it lives, all that is recorded makes one operation, whose results are the tensors that outlive it.
class OneOperation {
 public:
  explicit OneOperation(const char* name);
  OneOperation(const OneOperation&) = delete;
  OneOperation& operator=(const OneOperation&) = delete;
  ~OneOperation();

  /// Says that it is a recurrence, with that many sequences at each step.
  void unroll(const std::vector<std::int64_t>& active, bool reversed) const;

 private:
  std::shared_ptr<Recording> recording_;
};

struct NoOperation {
  explicit NoOperation(const char* /*name*/) {}
  void unroll(const std::vector<std::int64_t>& /*active*/, bool /*reversed*/) const {}
};

}  // namespace trace

/// An operation that makes a view or several calls starts with one of these, to be one node under its own name.
template <class... Xs>
using AsOne = mp_if_c<(is_traced_v<Plain<Xs>> || ...), trace::OneOperation, trace::NoOperation>;

}  // namespace axial::detail

namespace axial {

/// While it lives, what this thread records belongs to a part with this name. It changes no result, in any space.
class NameScope {
 public:
  explicit NameScope(std::string_view name);
  NameScope(const NameScope&) = delete;
  NameScope& operator=(const NameScope&) = delete;
  ~NameScope();

 private:
  /// Weak, as a graph that has ended must not go on recording.
  std::weak_ptr<detail::trace::Recording> recording_;
  int number_ = 0;
};

}  // namespace axial
