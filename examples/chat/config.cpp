#include "config.hpp"

#include <algorithm>
#include <axial/gguf.hpp>
#include <cmath>
#include <set>

namespace chat {
namespace {

using examples::Settings;

/// The keys of a GGUF file that start with its architecture, to be read like `Settings`.
class ArchitectureKeys {
 public:
  ArchitectureKeys(const Gguf& file, const std::string& architecture) : file_(file), prefix_(architecture + '.') {}

  bool has(const std::string& key) const { return file_.has_key(prefix_ + key); }

  template <class T>
  T get(const std::string& key) const {
    read_.insert(prefix_ + key);
    return file_.value<T>(prefix_ + key);
  }

  template <class T>
  T get(const std::string& key, const T& otherwise) const {
    return has(key) ? get<T>(key) : otherwise;
  }

  [[noreturn]] void refuse(const std::string& key, const std::string& why) const {
    throw std::runtime_error(file_.path() + ": " + prefix_ + key + " is set, but " + why);
  }

  /// A key that nothing has read may change the result.
  void refuse_unread(const std::set<std::string>& harmless) const {
    for (const std::string& key : file_.keys()) {
      if (key.rfind(prefix_, 0) == 0 && read_.count(key) + harmless.count(key.substr(prefix_.size())) == 0)
        refuse(key.substr(prefix_.size()), "this program does not know that key");
    }
  }

 private:
  const Gguf& file_;
  std::string prefix_;
  mutable std::set<std::string> read_;
};

constexpr std::int64_t largest_size = 1 << 30;
/// Memory is taken for the layers and for a head's frequencies before the weights can show that their number is wrong.
constexpr std::int64_t largest_count = 1 << 12;

/// A missing key is an error if `otherwise` is 0.
template <class Source>
std::int64_t size_at(const Source& source, const std::string& key, std::int64_t most, std::int64_t otherwise = 0) {
  const auto size = otherwise == 0 || source.has(key) ? source.template get<std::int64_t>(key) : otherwise;
  if (size < 1 || size > most) source.refuse(key, "it must be from 1 to " + std::to_string(most));
  return size;
}

template <class Source>
double positive_at(const Source& source, const std::string& key, double otherwise = 0) {
  const auto number = otherwise == 0 || source.has(key) ? source.template get<double>(key) : otherwise;
  if (!(number > 0) || !std::isfinite(number)) source.refuse(key, "it must be a positive number");
  return number;
}

/// What the two kinds of file call the sizes.
struct SizeNames {
  const char *hidden, *inner, *queries, *heads, *depth, *layers, *context;
};

/// Each layer sees the whole context.
template <class Source>
Config sizes_in(const Source& source, const SizeNames& names) {
  Config config;
  config.hidden = size_at(source, names.hidden, largest_size);
  config.inner = size_at(source, names.inner, largest_size);
  config.context = size_at(source, names.context, largest_size);
  config.windows.assign(static_cast<std::size_t>(size_at(source, names.layers, largest_count)), largest_size);
  const std::int64_t queries = size_at(source, names.queries, largest_count);
  const std::int64_t heads = size_at(source, names.heads, largest_count, queries);
  const std::int64_t depth = size_at(source, names.depth, largest_count, config.hidden / queries);
  if (queries % heads != 0)
    source.refuse(names.heads, "it must divide the " + std::to_string(queries) + " heads of queries");
  if (depth % 2 != 0) source.refuse(names.depth, "rotary encoding needs heads of an even size");
  config.heads = Size<Heads>{heads};
  config.group = Size<Group>{queries / heads};
  config.depth = Size<Depth>{depth};
  return config;
}

/// Many files name only the context before YaRN.
void use_yarn(Config& config, double base, const nn::YarnScaling& yarn) {
  config.frequencies = nn::rope_frequencies(config.depth.value, base, yarn);
  const double stretched = std::min<double>(yarn.factor * static_cast<double>(yarn.original_context), largest_size);
  config.context = std::max(config.context, static_cast<std::int64_t>(stretched));
}

nn::YarnScaling yarn_in(const Settings& rope, std::int64_t original_context, std::int64_t context) {
  nn::YarnScaling yarn;
  yarn.original_context = original_context;
  yarn.factor = positive_at(rope, "factor", static_cast<double>(context) / static_cast<double>(original_context));
  yarn.beta_fast = positive_at(rope, "beta_fast", yarn.beta_fast);
  yarn.beta_slow = positive_at(rope, "beta_slow", yarn.beta_slow);
  yarn.truncate = rope.get("truncate", true);
  const double above = rope.get("mscale", 0.0), below = rope.get("mscale_all_dim", 0.0);
  const double growth = std::log(std::max(yarn.factor, 1.0)) / 10;
  if (above != 0 && below != 0) yarn.attention_factor = (1 + above * growth) / (1 + below * growth);
  if (rope.has("attention_factor")) yarn.attention_factor = positive_at(rope, "attention_factor");
  return yarn;
}

/// transformers 4 has rope_theta and rope_scaling, and transformers 5 has both in rope_parameters.
void read_rope(const Settings& json, Config& config) {
  const Settings rope = json.at(json.has("rope_scaling") ? "rope_scaling" : "rope_parameters");
  for (const Settings& place : {json, rope}) place.require("partial_rotary_factor", {"1", "1.0"});
  for (const char* kind : {"full_attention", "sliding_attention"}) {
    if (rope.has(kind)) rope.refuse(kind, "all layers must share one rotary encoding");
  }
  const std::string type_key = rope.has("rope_type") ? "rope_type" : "type";
  rope.require(type_key, {R"("default")", R"("linear")", R"("llama3")", R"("yarn")"});
  const auto type = rope.get<std::string>(type_key, "default");
  const double base = positive_at(rope, "rope_theta", positive_at(json, "rope_theta", 1e4));
  const std::string key = "original_max_position_embeddings";
  const std::int64_t original_context = size_at(json.has(key) ? json : rope, key, largest_size, config.context);
  if (type == "yarn") return use_yarn(config, base, yarn_in(rope, original_context, config.context));

  const double factor = type == "default" ? 1 : positive_at(rope, "factor");
  if (type == "llama3") {
    const nn::Llama3Scaling scaling{factor, positive_at(rope, "low_freq_factor"), positive_at(rope, "high_freq_factor"),
                                    original_context};
    config.frequencies = nn::rope_frequencies(config.depth.value, base, scaling);
  } else {
    config.frequencies = nn::rope_frequencies(config.depth.value, base, nn::LinearScaling{factor});
  }
}

/// A GGUF file holds Llama 3's scaling as a divisor for each frequency.
void read_rope(const Gguf& file, const ArchitectureKeys& keys, Config& config) {
  const double base = positive_at(keys, "rope.freq_base", 1e4);
  const auto type = keys.get<std::string>("rope.scaling.type", "linear");
  if (type != "none" && type != "linear" && type != "yarn")
    keys.refuse("rope.scaling.type", type + " is not supported, only none, linear and yarn");
  nn::YarnScaling scaling;
  scaling.factor = positive_at(keys, "rope.scaling.factor", positive_at(keys, "rope.scale_linear", 1));
  scaling.original_context = size_at(keys, "rope.scaling.original_context_length", largest_size, config.context);
  scaling.beta_fast = positive_at(keys, "rope.scaling.yarn_beta_fast", scaling.beta_fast);
  scaling.beta_slow = positive_at(keys, "rope.scaling.yarn_beta_slow", scaling.beta_slow);
  const nn::LinearScaling linear{type == "linear" ? scaling.factor : 1};
  config.frequencies = nn::rope_frequencies(config.depth.value, base, linear);
  if (type == "yarn") use_yarn(config, base, scaling);
  if (!file.contains("rope_freqs.weight")) return;
  const Shape<Depth> pairs{Size<Depth>{config.depth.value / 2}};
  const std::vector<float> divisors = to_vector(file.load<Data<Depth>>("rope_freqs.weight", pairs));
  for (std::size_t i = 0; i < divisors.size(); ++i) config.frequencies.values[i] /= divisors[i];
}

/// Mistral has a window in all layers. Qwen2 may have it in the upper ones, or in those that it lists.
void read_windows(const Settings& json, const std::string& architecture, Config& config) {
  if (architecture == "llama" || (architecture == "qwen2" && !json.get("use_sliding_window", false))) return;
  if (json.is_null("sliding_window")) return;
  const std::int64_t window = size_at(json, "sliding_window", largest_size, 4096);
  const bool is_listed = architecture == "qwen2" && json.has("layer_types");
  const auto first = architecture == "qwen2" ? json.get<std::int64_t>("max_window_layers", 28) : 0;
  const Settings types = json.at("layer_types");
  for (std::size_t i = 0; i < config.windows.size(); ++i) {
    const std::string layer = std::to_string(i);
    types.require(layer, {R"("full_attention")", R"("sliding_attention")"});
    if (is_listed ? types.get<std::string>(layer) == "sliding_attention" : static_cast<std::int64_t>(i) >= first)
      config.windows[i] = window;
  }
}

}  // namespace

Config config_of(const Settings& json) {
  const auto architecture = json.get<std::string>("model_type");
  json.require("model_type", {R"("llama")", R"("mistral")", R"("qwen2")"});
  json.at("architectures").require("0", {R"("LlamaForCausalLM")", R"("MistralForCausalLM")", R"("Qwen2ForCausalLM")"});
  json.require("hidden_act", {R"("silu")", R"("swish")"});
  json.require("is_causal", {"true"});

  SizeNames names{};
  names.hidden = "hidden_size";
  names.inner = "intermediate_size";
  names.queries = "num_attention_heads";
  names.heads = "num_key_value_heads";
  names.depth = "head_dim";
  names.layers = "num_hidden_layers";
  names.context = "max_position_embeddings";
  Config config = sizes_in(json, names);
  config.epsilon = positive_at(json, "rms_norm_eps", 1e-6);
  config.is_tied = json.get("tie_word_embeddings", false);
  read_rope(json, config);
  read_windows(json, architecture, config);
  return config;
}

Config config_of(const Gguf& file) {
  const auto architecture = file.value<std::string>("general.architecture");
  if (architecture != "llama" && architecture != "qwen2")
    throw std::runtime_error(file.path() + ": the architecture is " + architecture + ", but only llama and qwen2 run");
  const ArchitectureKeys keys(file, architecture);
  if (keys.get<std::int64_t>("expert_count", 0) > 0)
    keys.refuse("expert_count", "this model has no mixture of experts");
  if (!keys.get("attention.causal", true)) keys.refuse("attention.causal", "it must be true");

  SizeNames names{};
  names.hidden = "embedding_length";
  names.inner = "feed_forward_length";
  names.queries = "attention.head_count";
  names.heads = "attention.head_count_kv";
  names.depth = "attention.key_length";
  names.layers = "block_count";
  names.context = "context_length";
  Config config = sizes_in(keys, names);
  for (const char* key : {"attention.value_length", "rope.dimension_count"}) {
    if (keys.get<std::int64_t>(key, config.depth.value) != config.depth.value)
      keys.refuse(key, "it must be the size of a key, which is " + std::to_string(config.depth.value));
  }
  config.epsilon = positive_at(keys, "attention.layer_norm_rms_epsilon");
  config.is_tied = !file.contains("output.weight");
  // llama.cpp's converter reorders the rows of Llama's queries and keys, and leaves those of Qwen2.
  config.pairs = architecture == "llama" ? RopePairs::interleaved : RopePairs::halves;
  read_rope(file, keys, config);
  if (keys.get<std::int64_t>("attention.sliding_window", 0) != 0)
    config.windows.assign(config.windows.size(), size_at(keys, "attention.sliding_window", largest_size));
  keys.refuse_unread({"vocab_size", "expert_used_count", "rope.scaling.finetuned", "tensor_data_layout"});
  return config;
}

}  // namespace chat
