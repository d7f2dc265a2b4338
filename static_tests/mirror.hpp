// A second space for tests: host memory behind the interface that every space has.
#pragma once

#include <algorithm>
#include <axial/axial.hpp>
#include <string>
#include <vector>

struct Mirror {
  /// The operations that have run in this space.
  static inline std::vector<std::string> log;
};

template <>
struct axial::detail::SpaceTraits<Mirror> : PlainSpace {};

template <>
struct axial::detail::Backend<Mirror> : Backend<Host> {
  /// Its signature and assertions hold the operations to the calling convention.
  template <class Call, class Known, class Axes, class Out, class... Inputs>
  static auto run(const char* operation, const Call& call, Known known, const Extents<Axes>& joint, const Out& out,
                  const Inputs&... inputs) {
    static_assert(mp_contains<mp_append<kernels::CommonFamilies, kernels::BlockFamilies>, Call>::value);
    static_assert(is_operand_v<Out> ||
                  mp_contains<mp_list<kernels::PackWeight, kernels::PackBlocks, kernels::UnpackBlocks>, Call>::value);
    if constexpr (std::is_same_v<Call, kernels::Scatter>) {
      if (call.indexed.data != out.data()) throw std::logic_error("a scatter's result does not come first");
    }
    Mirror::log.emplace_back(operation);
    return Backend<Host>::run(operation, call, known, joint, out, inputs...);
  }

  template <class Out, class In>
  static void transfer(Out& out, const In& in) {
    std::copy_n(in.data(), element_count(in.shape()), out.data());
  }
};
