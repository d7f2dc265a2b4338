// What the tests of the rules are written with.
#pragma once

#include "axes.hpp"

using namespace rules;
using namespace errors;

template <class Rule, class... Axes>
inline constexpr bool gives = std::is_same_v<Rule, Shape<Axes...>> && !is_error_v<Rule>;

template <class Rule, template <class...> class Expected>
inline constexpr bool fails = false;
template <template <class...> class Expected, class... Arguments>
inline constexpr bool fails<Expected<Arguments...>, Expected> = is_error_v<Expected<Arguments...>>;

using BT = Shape<Batch, Time>;
using BTH = Shape<Batch, Time, Hidden>;
using Key = Prime<Time>;
using BPacked = Packed<Batch, Time>;
