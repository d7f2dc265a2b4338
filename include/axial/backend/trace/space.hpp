// The spaces without elements, and their backend.
#pragma once

#include <axial/backend/trace/flops.hpp>

namespace axial {

/// Shapes without elements. Its operations check and compute shapes, and a `Graph` records them.
struct Trace {};

/// `Trace` for the classroom: an operation that breaks a rule compiles, and is a red node of the graph.
struct Sketch {};

namespace detail {

template <>
inline constexpr bool is_sketched_v<Sketch> = true;

template <>
struct SpaceTraits<Trace> : PlainSpace {
  static constexpr bool has_elements = false;
  static constexpr bool is_host_addressable = false;
  /// A buffer stands for the operation that wrote it.
  static constexpr bool reuses_buffers = false;
};
template <>
struct SpaceTraits<Sketch> : SpaceTraits<Trace> {};

namespace trace {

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

}  // namespace trace

template <>
struct Backend<Trace> : trace::Recorder {};
template <>
struct Backend<Sketch> : trace::Recorder {};

}  // namespace detail
}  // namespace axial
