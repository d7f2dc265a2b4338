// The axes are a for the batch, b for the heads, c for the queries, d for the keys, e for the depth and f for a value.
#include <cmath>
#include <cstring>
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
                 const Packing& packing, const char* bias = "bcd")
      : trial_(trial),
        options_(options),
        grid_(is.grid),
        packing_(packing),
        column_axis_((axes_of(is.out) & axis_bit(depth_axis)) != 0 ? depth_axis : value_axis),
        query_axes_(axes_of(is.in) & ~axes_of(is.other)),
        queries_(trial.input("queries", element, grid_, is.in)),
        keys_(trial.input("keys", element, grid_, is.other)),
        values_(trial.input("values", element, grid_, value_storage(is.other).c_str())),
        bias_(trial.input("bias", element, grid_, options.has_bias ? bias : "")),
        mask_(trial.input("mask", element_of(type_of<bool>), grid_, options.has_mask ? "adc" : "")),
        out_(trial.output("out", element, grid_, is.out)) {}

  void run() const {
    if (options_.has_mask || options_.has_bias) hide_a_key_of_nan();
    trial_.run(make_call());
    for (const Point& query : grid_.only(axes_of("abc"))) expect_result(query);
    out_.allow_rest();
  }

 protected:
  Attention make_call() const {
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
    return call;
  }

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

  bool is_hidden(const Point& key) const {
    return (options_.has_mask && mask_(key) == 0) || (options_.has_bias && bias_(key) == -infinity);
  }

  Number scale_at(const Point& query) const {
    return options_.has_scale ? given_scale : 1 / std::sqrt(static_cast<Number>(grid_.length(depth_axis, query)));
  }

  /// But for a factor. The point is that of a query and a key.
  Number weight_of(const Point& key) const {
    const std::int64_t depth = grid_.length(depth_axis, key);
    Number score = 0;
    for (Point term = key; term.at[depth_axis] < depth; ++term.at[depth_axis]) score += queries_(term) * keys_(term);
    return std::exp(scale_at(key) * score + (options_.has_bias ? bias_(key) : 0));
  }

  void expect_result(const Point& query) const {
    const std::int64_t width = grid_.length(column_axis_, query);
    std::vector<Number> storage(static_cast<std::size_t>(width));
    Number* const sums = storage.data();
    Number total = 0;
    const auto [first, end] = keys_for(query);
    for (Point key = query.with(key_axis, first); key.at[key_axis] < end; ++key.at[key_axis]) {
      if (is_hidden(key)) continue;
      const Number weight = weight_of(key);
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

/// The adjoints that a case asks for, and the storage of its bias.
struct Wanted {
  const char* letters = "qkvb";
  const char* bias = "bcd";

  bool has(char letter) const { return std::strchr(letters, letter) != nullptr; }
};

/// Each adjoint is stored as its operand is, but with all batch axes.
class AttentionAdjointCheck : AttentionCheck {
 public:
  AttentionAdjointCheck(Trial& trial, const Options& options, const Element& element, const Geometry& is,
                        const Packing& packing, const Wanted& wanted)
      : AttentionCheck(trial, options, element, is, packing, wanted.bias),
        wanted_(wanted),
        out_adjoint_(trial.input("out_adjoint", element, grid_, is.out)),
        query_sums_(trial.output("query_adjoint", element, grid_, with_batch_axes(is.in).c_str())),
        key_sums_(trial.output("key_adjoint", element, grid_, with_batch_axes(is.other).c_str())),
        value_sums_(trial.output("value_adjoint", element, grid_, with_batch_axes(value_storage(is.other)).c_str())),
        bias_sums_(trial.input("bias_adjoint", element, grid_, options.has_bias ? wanted.bias : "")) {}

  void run() {
    if (options_.has_mask || options_.has_bias) hide_a_key_of_nan();
    for (const Point& query : grid_.only(axes_of("abc"))) add_terms(query);
    AttentionAdjoint call{};
    static_cast<Attention&>(call) = make_call();
    call.out_adjoint = out_adjoint_.operand();
    if (wanted_.has('q')) call.query_adjoint = query_sums_.array.operand();
    if (wanted_.has('k')) call.key_adjoint = key_sums_.array.operand();
    if (wanted_.has('v')) call.value_adjoint = value_sums_.array.operand();
    if (wanted_.has('b') && options_.has_bias) call.bias_adjoint = bias_sums_.array.operand();
    trial_.run(call);
    if (call.query_adjoint.data) query_sums_.expect(false);
    if (call.key_adjoint.data) key_sums_.expect(false);
    if (call.value_adjoint.data) value_sums_.expect(false);
    if (call.bias_adjoint.data) bias_sums_.expect(true);
  }

 private:
  /// What an adjoint should be, and the size of its terms, which bounds its error.
  struct Sums {
    Array array;
    std::vector<Number> storage;

    explicit Sums(const Array& adjoint) : array(adjoint), storage(2 * adjoint.memory.size / adjoint.element.size) {}

    Number* at(const Point& point) { return storage.data() + 2 * array.byte_at(point) / array.element.size; }

    void add(const Point& point, Number term, Number magnitude) {
      at(point)[0] += term;
      at(point)[1] += magnitude;
    }

    void expect(bool was_added) {
      for (const Point& point : array.grid) {
        const Number before = was_added ? array(point) : 0;
        array.expect(point, before + at(point)[0], 16 * array.element.epsilon * (at(point)[1] + std::fabs(before)));
      }
      array.allow_rest();
    }
  };

  std::string with_batch_axes(std::string storage) const {
    for (const char* letter : {"a", "b"}) {
      if ((axes_of(letter) & (query_axes_ | axes_of(storage.c_str()))) == 0) storage.insert(0, letter);
    }
    return storage;
  }

  void add_terms(const Point& query) {
    struct Seen {
      Point key;
      Number weight;
      Number adjoint;
    };
    const std::int64_t depth = grid_.length(depth_axis, query);
    const std::int64_t width = grid_.length(column_axis_, query);
    std::vector<Seen> seen;
    Number total = 0;
    const auto [first, end] = keys_for(query);
    for (Point key = query.with(key_axis, first); key.at[key_axis] < end; ++key.at[key_axis]) {
      if (is_hidden(key)) continue;
      Number adjoint = 0;
      for (Point entry = key; entry.at[column_axis_] < width; ++entry.at[column_axis_])
        adjoint += out_adjoint_(entry) * values_(entry);
      seen.push_back({key, weight_of(key), adjoint});
      total += seen.back().weight;
    }
    if (seen.empty()) spoil(query);
    for (const Point& entry : grid_.line(column_axis_, query)) {
      Number result = 0;
      for (const Seen& one : seen) result += one.weight / total * values_(entry.with(key_axis, one.key.at[key_axis]));
      out_.set(entry, result);
    }
    Number mean = 0;
    for (const Seen& one : seen) mean += one.weight / total * one.adjoint;
    const Number scale = scale_at(query);
    for (const Seen& one : seen) {
      const Number weight = one.weight / total;
      const Number adjoint = weight * (one.adjoint - mean);
      const Number magnitude = weight * (std::fabs(one.adjoint) + std::fabs(mean) + std::sqrt(Number(width)));
      bias_sums_.add(one.key, adjoint, magnitude);
      for (Point term = one.key; term.at[depth_axis] < depth; ++term.at[depth_axis]) {
        query_sums_.add(term, scale * adjoint * keys_(term), scale * magnitude);
        key_sums_.add(term, scale * adjoint * queries_(term), scale * magnitude);
      }
      for (Point entry = one.key; entry.at[column_axis_] < width; ++entry.at[column_axis_])
        value_sums_.add(entry, weight * out_adjoint_(entry), weight);
    }
  }

  /// Nothing may come of a query that sees no key. Only its own entries are spoilt, and none that heads share.
  void spoil(const Point& query) const {
    for (const Point& entry : grid_.line(column_axis_, query)) out_adjoint_.set(entry, not_a_number);
    if (queries_.grid.only(axes_of("ab")).count() < grid_.only(axes_of("ab")).count()) return;
    for (const Point& term : grid_.line(depth_axis, query)) queries_.set(term, not_a_number);
  }

  const Wanted& wanted_;
  Array out_adjoint_;
  Sums query_sums_;
  Sums key_sums_;
  Sums value_sums_;
  Sums bias_sums_;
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
    // The host reads and writes short sequences of whole vectors where they lie.
    const Grid short_ones = Grid{3, 2, 9, 11, 16, 1}.ragged('c', {9, 2, 3}).ragged('d', {5, 11, 0});
    for (const Options* options : {&all_options[0], &all_options[5]}) {
      if (!is_short_float(element.type)) add_attention(table, *options, element, {short_ones, "acbe", "acbe", "adbe"});
    }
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

void add_attention_adjoints(Table& table) {
  const Grid ragged = Grid{3, 2, 9, 7, 4, 3}.ragged('c', {9, 0, 3}).ragged('d', {5, 7, 0});
  const Geometry geometries[] = {{{1, 1, 0, 3, 4, 2}, "abcf", "abce", "ade"},
                                 {{1, 1, 2, 0, 4, 2}, "abcf", "abce", "ade"},
                                 {{1, 1, 2, 3, 4, 0}, "abcf", "abce", "ade"},
                                 {{1, 1, 1, 1, 1, 1}, "abcf", "abce", "ade"},
                                 {{1, 1, 1, 19, 33, 5}, "abcf", "abce", "ade"},
                                 {{2, 2, 4, 9, 3, 2}, "abcf", "acbe+", "ade+"},
                                 {{1, 2, 7, 5, 3, 4}, "acbf", "ebCa", "abeD*"},
                                 {{2, 1, 3, 4, 5, 1}, "abce", "abce", "ade"},
                                 {ragged, "abcf", "abce", "ade"},
                                 // The host reads rows of whole vectors in place.
                                 {{2, 2, 5, 6, 16, 1}, "acbe", "acbe", "adbe"},
                                 // Queries that lack a batch axis, and ragged ones whose keys lack it.
                                 {{2, 2, 3, 4, 3, 2}, "abcf", "bce", "abde"},
                                 {Grid{3, 2, 5, 4, 3, 2}.ragged('c', {5, 0, 2}), "abcf", "abce", "bde"}};
  for (const Element& element : elements()) {
    if (!element.is_float || is_short_float(element.type)) continue;
    const auto add = [&](const Options& options, const Geometry& is, const Packing& packing = {}, Wanted wanted = {}) {
      table.add("AttentionAdjoint", element, packing.keys.empty() ? "padded" : "packed", is,
                [&options, &element, is, packing, wanted](Trial& trial) {
                  AttentionAdjointCheck(trial, options, element, is, packing, wanted).run();
                });
      table.note(std::string(options.name) + ", of " + wanted.letters + (options.has_bias ? " on " : "") +
                 (options.has_bias ? wanted.bias : ""));
    };
    for (const Options& options : all_options) {
      for (const Geometry& is : geometries) add(options, is);
      add(options, {{1, 2, 12, 11, 3, 2}, "abcf", "abce", "ade"}, {{8, 0, 1, 3}, {5, 2, 4, 0}});
      add(options, {{1, 2, 9, 9, 8, 8}, "acbf", "acbe", "adbe"}, {{2, 6, 1}, {2, 6, 1}});
    }
    const Options& causal = all_options[1];
    const Options& all = all_options[4];
    for (const char* letters : {"q", "k", "v", "b"}) add(all, {ragged, "abcf", "abce", "abde"}, {}, {letters});
    for (const char* bias : {"d", "ad", "dc", "acDb+", "bc"})
      add(all, {ragged, "abcf", "abce", "abde"}, {}, {"qkvb", bias});
    // Several strips of queries and blocks of keys, and windows that start within a block.
    add(causal, {{1, 1, 70, 110, 2, 3}, "abcf", "abce", "ade+"});
    add(wide_window, {{1, 1, 130, 200, 1, 1}, "abcf", "abce", "ade"});
    if (!is_single(element)) continue;
    add(all, {{1, 1, 3, 4, 70, 130}, "abcf", "abce", "ade"});
    // The first strip sees no key.
    add(all, {{1, 1, 100, 20, 2, 2}, "abcf", "abce", "ade"});
  }
}

}  // namespace suite
