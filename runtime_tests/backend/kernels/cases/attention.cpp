// The axes are a for the batch, b for the heads, c for the queries, d for the keys, e for the depth and f for a value.
#include <cmath>
#include <numeric>

#include "../table.hpp"

namespace suite {
namespace {

enum AttentionAxis { query_axis = 2, key_axis, depth_axis, value_axis };

struct Options {
  const char* name;
  bool is_causal;
  bool has_bias;
  bool has_mask;
  bool has_scale;
  std::int64_t window = INT64_MAX;
};

constexpr Options all_options[] = {{"plain", false, false, false, false},
                                   {"causal", true, false, false, false},
                                   {"with bias and scale", false, true, false, true},
                                   {"with mask", false, false, true, false},
                                   {"causal with bias, mask and scale", true, true, true, true},
                                   {"causal with a window and all else", true, true, true, true, 3}};
/// For the large cases.
constexpr Options wide_window{"causal with a window and all else", true, true, true, true, 37};

constexpr double given_scale = 0.375;

/// The lengths of packed sequences. Both are empty if there are none.
struct Packing {
  std::vector<std::int64_t> queries;
  std::vector<std::int64_t> keys;
};

/// The storages of a geometry are those of the result, the queries and the keys. The values are stored as the keys are.
class AttentionCheck {
 public:
  AttentionCheck(Trial& trial, const Options& options, const Element& element, const Geometry& is,
                 const Packing& packing)
      : trial_(trial),
        options_(options),
        grid_(is.grid),
        packing_(packing),
        column_axis_((axes_of(is.out) & axis_bit(depth_axis)) != 0 ? depth_axis : value_axis),
        query_axes_(axes_of(is.in) & ~axes_of(is.other)),
        queries_(trial.input("queries", element, grid_, is.in)),
        keys_(trial.input("keys", element, grid_, is.other)),
        values_(trial.input("values", element, grid_, value_storage(is.other).c_str())),
        bias_(trial.input("bias", element, grid_, options.has_bias ? "bcd" : "")),
        mask_(trial.input("mask", element_of(type_of<bool>), grid_, options.has_mask ? "adc" : "")),
        out_(trial.output("out", element, grid_, is.out)) {}

  void run() const {
    if (options_.has_mask || options_.has_bias) hide_a_key_of_nan();
    Attention call{};
    call.domain = grid_.domain();
    call.key_axis = key_axis;
    call.depth_axis = depth_axis;
    call.causal_axis = options_.is_causal ? query_axis : -1;
    call.query_axes = query_axes_;
    call.value_axes = axis_bit(value_axis) | axis_bit(column_axis_);
    call.has_scale = options_.has_scale;
    call.scale = options_.has_scale ? given_scale : 1;
    call.window = options_.window;
    call.out = out_.operand();
    call.queries = queries_.operand();
    call.keys = keys_.operand();
    call.values = values_.operand();
    if (options_.has_bias) call.bias = bias_.operand();
    if (options_.has_mask) call.mask = mask_.operand();
    if (!packing_.queries.empty()) {
      call.sequences.axis = query_axis;
      call.sequences.count = static_cast<std::int64_t>(packing_.queries.size());
      call.sequences.query_lengths = packing_.queries.data();
      call.sequences.key_lengths = packing_.keys.data();
      call.sequences.longest_queries = *std::max_element(packing_.queries.begin(), packing_.queries.end());
      call.sequences.longest_keys = *std::max_element(packing_.keys.begin(), packing_.keys.end());
    }
    trial_.run(call);
    for (const Point& query : grid_.only(axes_of("abc"))) expect_result(query);
    out_.allow_rest();
  }

 private:
  std::string value_storage(std::string keys) const {
    keys[keys.find_first_of("eE")] = static_cast<char>('a' + column_axis_);
    return keys;
  }

  /// With the mask if there is one, and else with the bias.
  void hide_a_key_of_nan() const {
    for (const Array* array : {&keys_, &values_, options_.has_mask ? &mask_ : &bias_}) {
      const Number value = array == &mask_ ? 0 : array == &bias_ ? -infinity : not_a_number;
      for (const Point& point : array->grid) {
        if (point.at[key_axis] == 1) array->set(point, value);
      }
    }
  }

  /// The first key that `query` may see, and the one after the last.
  std::pair<std::int64_t, std::int64_t> keys_for(const Point& query) const {
    std::int64_t first = 0;
    std::int64_t end = packing_.keys.empty() ? grid_.length(key_axis, query) : 0;
    std::int64_t queries_end = packing_.keys.empty() ? grid_.length(query_axis, query) : 0;
    for (std::size_t i = 0; queries_end <= query.at[query_axis]; ++i) {
      queries_end += packing_.queries[i];
      first = std::exchange(end, end + packing_.keys[i]);
    }
    if (options_.is_causal) end -= queries_end - 1 - query.at[query_axis];
    return {end - first > options_.window ? end - options_.window : first, end};
  }

  void expect_result(const Point& query) const {
    const std::int64_t depth = grid_.length(depth_axis, query);
    const std::int64_t width = grid_.length(column_axis_, query);
    const Number scale = options_.has_scale ? given_scale : 1 / std::sqrt(static_cast<Number>(depth));
    std::vector<Number> storage(static_cast<std::size_t>(width));
    Number* const sums = storage.data();
    Number total = 0;
    const auto [first, end] = keys_for(query);
    for (Point key = query.with(key_axis, first); key.at[key_axis] < end; ++key.at[key_axis]) {
      if ((options_.has_mask && mask_(key) == 0) || (options_.has_bias && bias_(key) == -infinity)) continue;
      Number score = 0;
      for (Point term = key; term.at[depth_axis] < depth; ++term.at[depth_axis]) score += queries_(term) * keys_(term);
      const Number weight = std::exp(scale * score + (options_.has_bias ? bias_(key) : 0));
      total += weight;
      for (Point entry = key; entry.at[column_axis_] < width; ++entry.at[column_axis_])
        sums[entry.at[column_axis_]] += weight * values_(entry);
    }
    // A result is a mean of values of at most 2, so its error is that of the weights.
    const Element& element = out_.element;
    const Number error =
        32 * element.computed().epsilon + (trial_.driver().rounds_between_steps() ? element.epsilon : 0);
    for (std::int64_t i = 0; i < width; ++i)
      out_.expect(query.with(column_axis_, i), total == 0 ? 0 : sums[i] / total, total == 0 ? 0 : error);
  }

  Trial& trial_;
  const Options& options_;
  const Grid& grid_;
  const Packing& packing_;
  int column_axis_;
  Axes query_axes_;
  Array queries_;
  Array keys_;
  Array values_;
  Array bias_;
  Array mask_;
  Array out_;
};

void add_attention(Table& table, const Options& options, const Element& element, const Geometry& is,
                   const Packing& packing = {}) {
  table.add(
      "Attention", element, packing.keys.empty() ? "padded" : "packed", is,
      [&options, &element, is, packing](Trial& trial) { AttentionCheck(trial, options, element, is, packing).run(); });
  table.note(options.name);
}

}  // namespace

void add_attention(Table& table) {
  const Grid ragged = Grid{3, 1, 9, 7, 4, 3}.ragged('c', {9, 0, 3}).ragged('d', {5, 7, 0});
  const Geometry geometries[] = {
      {{1, 1, 0, 3, 4, 2}, "abcf", "abce", "ade"},   {{1, 1, 2, 0, 4, 2}, "abcf", "abce", "ade"},
      {{1, 1, 1, 1, 1, 1}, "abcf", "abce", "ade"},   {{1, 1, 1, 19, 33, 5}, "abcf", "abce", "ade"},
      {{2, 2, 4, 9, 3, 2}, "abcf", "acbe+", "ade+"}, {{1, 2, 7, 5, 3, 4}, "acbf", "ebCa", "abeD*"},
      {{2, 1, 3, 4, 5, 1}, "abce", "abce", "ade"},   {ragged, "abcf", "abce", "ade"}};
  for (const Element& element : elements()) {
    if (!element.is_float) continue;
    for (const Options& options : all_options) {
      for (const Geometry& is : geometries) add_attention(table, options, element, is);
      add_attention(table, options, element, {{1, 2, 12, 11, 3, 2}, "abcf", "abce", "ade"},
                    {{8, 0, 1, 3}, {5, 2, 4, 0}});
    }
    const Options& causal = all_options[1];
    const Options& all = all_options[4];
    if (is_short_float(element.type)) {
      // Tensor cores take these depths. Above 32 queries, the deeper one is for `wgmma`.
      add_attention(table, causal, element, {{1, 1, 34, 20, 40, 40}, "abcf", "abce", "ade"});
      add_attention(table, causal, element, {Grid{2, 1, 3, 70, 40, 40}.ragged('d', {70, 2}), "abcf", "abce", "ade"});
      add_attention(table, all, element, {Grid{2, 1, 17, 67, 8, 8}.ragged('c', {17, 2}), "abcf", "abce", "ade"});
      add_attention(table, all, element, {{1, 1, 3, 5, 8, 8}, "abcf", "abce+", "ade"});
      add_attention(table, wide_window, element, {{1, 1, 17, 150, 8, 8}, "abcf", "abce", "ade"});
    }
    // On the host, few queries of whole vectors have loops of their own.
    for (const std::int64_t queries : {2, 5, 7})
      add_attention(table, wide_window, element,
                    {{1, 1, queries, 45, 16, queries == 5 ? 80 : 16}, "abcf", "abce", "ade+"});
    if (!is_single(element)) continue;
    // Several tiles of queries and of keys.
    add_attention(table, causal, element, {{1, 1, 50, 70, 2, 3}, "abcf", "abce", "ade"});
    add_attention(table, all, element, {{1, 1, 3, 4, 70, 130}, "abcf", "abce", "ade"});
    // On the host: a row of scores for each of many queries, and several blocks of keys that lie apart.
    add_attention(table, all, element, {{1, 1, 9, 37, 16, 2}, "abcf", "abce", "ade"});
    add_attention(table, all, element, {{1, 1, 9, 245, 2, 2}, "abcf", "abce", "ade+"});
    // Windows that start within a block of keys, and that span two.
    add_attention(table, wide_window, element, {{1, 1, 260, 300, 1, 1}, "abcf", "abce", "ade"});
    // The host's threads share the strips of the first, and the heads of the second.
    add_attention(table, causal, element, {{1, 1, 200, 160, 1, 1}, "abcf", "abce", "ade"});
    add_attention(table, all_options[0], element,
                  {Grid{7, 1, 100, 100, 6, 2}.ragged('c', {7, 0, 1, 3, 2, 9, 1}).ragged('d', {3, 1, 0, 9, 2, 5, 8}),
                   "abcf", "abce", "ade"});
  }
}

}  // namespace suite
