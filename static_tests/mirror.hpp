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
  template <class... Arguments>
  static auto run(const char* operation, const Arguments&... arguments) {
    Mirror::log.emplace_back(operation);
    return Backend<Host>::run(operation, arguments...);
  }

  template <class Formula, class... Arguments>
  static bool map(const char* operation, const Arguments&... arguments) {
    Mirror::log.emplace_back(operation);
    return Backend<Host>::map<Formula>(operation, arguments...);
  }

  template <class Out, class In>
  static void transfer(Out& out, const In& in) {
    std::copy_n(in.data(), element_count(in.shape()), out.data());
  }
};
