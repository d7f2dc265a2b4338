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

/// A packed weight is the arguments that it was made from, which become parameters.
kernels::Weight keep_parameters(Arguments parameters);
void add_parameters(Arguments& arguments, const void* packed);

struct Recorder {
  static constexpr bool exists = true;

  static Allocation allocate(const char* /*operation*/, std::int64_t /*count*/, std::size_t /*element_size*/) {
    return trace::allocate();
  }

  static const std::int64_t* lengths(const char* /*operation*/, const Dims& dims, int axis) {
    return dims.lengths(axis);
  }

  template <class Call, class Known, class Joint, class Out, class... Inputs>
  static auto run(const char* operation, const Call& call, [[maybe_unused]] Known known, const Joint& joint,
                  const Out& out, const Inputs&... inputs) {
    Arguments arguments = trace::arguments_of(out, inputs...);
    if constexpr (std::is_same_v<Call, kernels::PackWeight> || std::is_same_v<Call, kernels::PackBlocks>) {
      return keep_parameters(std::move(arguments));
    } else if constexpr (std::is_same_v<Call, kernels::UnpackBlocks>) {
      fail<Error>(operation, {"a layer in a space without elements has no bytes to read"});
    } else if constexpr (std::is_same_v<Call, kernels::GatherRows>) {
      add_parameters(arguments, call.packed);
      trace::record(operation, trace::work_of(kernels::Lookup{}, detail::dims(out.shape())), arguments);
      return kernels::BadId{};
    } else {
      Work work;
      if constexpr (std::is_same_v<Call, kernels::Map>)
        work = trace::work_of(known, detail::dims(joint));
      else if constexpr (std::is_same_v<Call, kernels::Linear>)
        work = trace::work_of(call, detail::dims(joint), detail::extent<mp_back<AxesOf<Out>>>(out.shape()));
      else if constexpr (!std::is_same_v<Call, kernels::UnpackWeight>)
        work = trace::work_of(call, detail::dims(joint));
      if constexpr (std::is_same_v<Call, kernels::Linear> || std::is_same_v<Call, kernels::UnpackWeight>)
        add_parameters(arguments, call.packed);
      trace::record(operation, work, arguments);
      if constexpr (std::is_base_of_v<kernels::Lookup, Call> || std::is_same_v<Call, kernels::GroupedProduct>)
        return kernels::BadId{};
      else if constexpr (std::is_same_v<Call, kernels::DrawTokens>)
        return kernels::BadRow{};
      else
        return true;
    }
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
