// Each row of operations.inc with a sharded `Batch`, `Time` or `Channel`: it is refused, or the ranks' results make up
// that of one process.
#include <set>

#include "parts.hpp"
#include "support/operation_tables.hpp"

// The errors about shards stop no build here, so that one program tries all rows. A refused operation then throws, as
// it does in a `Sketch` without a graph. Any other error still stops the build.
namespace axial::errors {

// clang-format off
template <class A, class... Axes> struct ShardedAxis<A, Shape<Axes...>> {};
template <class A, class... Axes> struct ShardedMean<A, Shape<Axes...>> {};
template <class A, class... Axes> struct ShardedLayer<A, Shape<Axes...>> {};
template <class A, class... Axes> struct ShardAndWhole<A, Shape<Axes...>> {};
template <class A, class... Axes> struct InnerShard<A, Shape<Axes...>> {};
template <class S> struct ShardedTwice<by_hand::Ranks, S> {};
template <class A> struct ShardedRandom<by_hand::Part<A>> {};
template <class A, class To> struct ShardRenamed<by_hand::Part<A>, To> {};
template <class From, class A> struct ShardRenamed<From, by_hand::Part<A>> {};
// clang-format on

}  // namespace axial::errors

TEST_SUITE_BEGIN("shards");

namespace by_hand {
namespace {

template <class Split, class A>
using AxisOf = std::conditional_t<std::is_same_v<A, Split>, Part<A>, A>;

/// The members of `Operands`, as the rank has them that holds a `range` of `Split`.
template <class Split>
struct RankOperands {
  using B = AxisOf<Split, Batch>;
  using T = AxisOf<Split, Time>;
  using C = AxisOf<Split, Channel>;

  template <class X>
  static auto own(const X& whole, Range range) {
    if constexpr (has_axis_v<X, Split>)
      return part_of<Split>(whole, range);
    else if constexpr (has_axis_v<X, Prime<Split>>)
      return part_of<Prime<Split>, Prime<Part<Split>>>(whole, range);
    else
      return whole;
  }

  const OperandsIn<Host>& all;
  Range range;
  View<const float, Host, B, T, C> x = own(all.x, range);
  View<const float, Host, B, T, C> y = own(all.y, range);
  View<const Index<Channel>, Host, B, T> ids = own(all.ids, range);
  mutable Data<B, T, C> written = {};

  auto keys() const { return own(all.keys(), range); }
  auto scores() const { return own(all.scores(), range); }
  auto flags() const { return own(all.flags(), range); }
  auto integers() const { return own(all.integers(), range); }
  auto hidden() const { return own(all.hidden(), range); }
  auto one() const { return all.one(); }
  auto gain() const { return own(all.gain(), range); }
  auto weight() const { return own(all.weight(), range); }
  auto taps() const { return own(all.taps(), range); }
  auto permutation() const { return all.permutation(); }
  auto& copy() const { return written = x; }
  auto conv_layer() const { return all.conv_layer(); }

  template <template <class, class, class, class> class Layer>
  auto layer() const {
    return all.template layer<Layer>();
  }

  auto cache() const {
    nn::KvCache<float, Host, B, T, C> filled({Shape<B, C>{x.shape()}, Size<T>{30}});
    filled.append(x, y);
    filled.append(y, x);
    return filled;
  }
};

struct Refused {};

template <class X>
Share share_unless_refused(const X& x) {
  if constexpr (is_error_v<X>)
    throw Refused{};
  else
    return share_of(x);
}

template <class Split>
using RankRow = Share (*)(const RankOperands<Split>& in);

template <class Split>
std::vector<RankRow<Split>> rank_rows() {
#ifdef __clang_analyzer__
  // clang-tidy reads the rows in operation_tables.cpp.
  return {};
#else
  using Space = Host;
  using Batch = typename RankOperands<Split>::B;
  using Time = typename RankOperands<Split>::T;
  using Channel = typename RankOperands<Split>::C;
  using Key = Prime<Time>;
#define OPERATION(name, needs, ...) [](const RankOperands<Split>& in) { return share_unless_refused(__VA_ARGS__); },
  return {
#include "support/operations.inc"
  };
#undef OPERATION
#endif
}

const char* const row_names[] = {
#define OPERATION(name, ...) #name,
#include "support/operations.inc"
#undef OPERATION
};

/// Whether the `message` is that of an error struct. If so, a function that the `row` calls must have raised it, and
/// none in that function's body, where the user's line would be lost. Layers, operators and the triangle masks go by
/// other names.
bool is_refusal(const std::string& message, const std::string& row) {
  if (message.find(": Invalid") == std::string::npos && message.find(">: ") == std::string::npos) return false;
  const std::string operation = message.substr(0, message.find(": "));
  const bool is_function = operation != "band_mask" &&
                           operation.find_first_not_of("abcdefghijklmnopqrstuvwxyz_0123456789") == std::string::npos;
  CHECK_MESSAGE((!is_function || row.find(operation) != std::string::npos), message);
  return true;
}

OperandsIn<Host> whole_operands(const Ints& sequence_lengths) {
  const Shape<Batch, Time, Channel> shape{batch_of(sequence_lengths), Size<Channel>{5}};
  return {sample(shape, 1), sample(shape, 2), poisoned(argmax<Channel>(random_normal(shape, 3)), -1)};
}

/// Compares each row that is not refused with one process's result, and gives the names of the others.
template <class Split>
std::set<std::string> refused_rows() {
  const std::vector<RankRow<Split>> rows = rank_rows<Split>();
  REQUIRE(rows.size() == host_operations().size());
  std::set<std::string> refused;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto& operation = host_operations()[i];
    const OperandsIn<Host> all = whole_operands({4, (operation.needs & no_empty) != 0 ? 1 : 0, 3, 5, 2});
    INFO(std::string(operation.name));
    try {
      std::vector<Share> shares;
      for (const Range range : three_parts) shares.push_back(rows[i]({all, range}));
      CHECK(difference(shares, operation.run(all)) == "");
    } catch (const Refused&) {
      refused.insert(row_names[i]);
    } catch (const Error& error) {
      CHECK_MESSAGE(is_refusal(error.what(), operation.name), std::string(error.what()));
      refused.insert(row_names[i]);
    }
  }
  return refused;
}

/// The rows whose marked axis is `axis`, and which are not `refused`.
std::string accepted_along(const std::string& axis, const std::set<std::string>& refused) {
  std::string names;
  for (std::size_t i = 0; i < host_operations().size(); ++i) {
    const std::string row = host_operations()[i].name;
    const bool is_marked =
        row.find("AXIS(" + axis + ")") != std::string::npos || row.find("FEATURE(" + axis + ")") != std::string::npos;
    if (is_marked && refused.count(row_names[i]) == 0) names += (names.empty() ? "" : " ") + std::string(row_names[i]);
  }
  return names;
}

TEST_CASE("every operation that keeps the sequences apart works on a shard of the batch") {
  const std::set<std::string> refused = refused_rows<Batch>();
  for (std::size_t i = 0; i < host_operations().size(); ++i) {
    if ((host_operations()[i].needs & mixes_batch) == 0)
      CHECK_MESSAGE(refused.count(row_names[i]) == 0, std::string(row_names[i]));
  }
  CHECK(accepted_along("Batch", refused) == "move_batch batch_norm dropout");
}

TEST_CASE("every operation is refused on a shard of the time axis, or is right") {
  const std::set<std::string> refused = refused_rows<Time>();
  CHECK(accepted_along("Time", refused) ==
        "move_time move_as_method transpose merge zeros_excluding zeros_replacing zeros_broadcast");
  for (const char* name :
       {"arithmetic", "sum_channels", "rms_norm", "gather", "scatter_add", "cross_entropy", "linear"})
    CHECK_MESSAGE(refused.count(name) == 0, std::string(name));
}

TEST_CASE("every operation is refused on a shard of the channels, or is right") {
  const std::set<std::string> refused = refused_rows<Channel>();
  CHECK(accepted_along("Channel", refused) == "batch_norm_stored");
  for (const char* name : {"arithmetic", "sum", "softmax", "concat", "top_k", "conv_depthwise", "cache_append"})
    CHECK_MESSAGE(refused.count(name) == 0, std::string(name));
}

}  // namespace
}  // namespace by_hand

TEST_SUITE_END();
