// What the assertions of write_rows.py are written with.
#pragma once

#include <axial/axial.hpp>

using namespace axial;

struct TagU : Ragged<Batch> {};
struct H3 : Static<3> {};
struct W5 : Static<5> {};

template <class X>
const X& of();

/// Whether the rule and the operation give the `Expected` shape.
template <class Expected, class Rule, class Result>
constexpr bool both_are = std::is_same_v<Rule, Expected>&& std::is_same_v<shape_t<Result>, Expected>;

constexpr bool are(const AxisPositions& found, std::initializer_list<int> expected) {
  bool same = found.size() == expected.size();
  for (std::size_t i = 0; same && i < found.size(); ++i) same = found[i] == expected.begin()[i];
  return same;
}

template <char... Letters>
constexpr char spelled[] = {Letters..., '\0'};

template <class S, const char* Text, std::size_t = get_axes_from_description<S>(Text).size()>
std::false_type refuses(int);
template <class S, const char* Text>
std::true_type refuses(...);

/// Whether the description throws, and so is no constant expression.
template <class S, char... Letters>
constexpr bool is_refused = decltype(refuses<S, spelled<Letters...>>(0))::value;
