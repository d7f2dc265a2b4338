#include "checkpoint.hpp"

#include <axial/gguf.hpp>
#include <filesystem>
#include <numeric>

namespace chat {
namespace {

using examples::ModelFolder;
using examples::Settings;

Naming folder_names(const Config& config, const TensorFile& weights) {
  Naming naming;
  naming.name_of = replacing({{"attention.gain", "input_layernorm.weight"},
                              {"attention.query", "self_attn.q_proj"},
                              {"attention.key", "self_attn.k_proj"},
                              {"attention.value", "self_attn.v_proj"},
                              {"attention.output", "self_attn.o_proj"},
                              {"feed_forward.gain", "post_attention_layernorm.weight"},
                              {"feed_forward.gate", "mlp.gate_proj"},
                              {"feed_forward.up", "mlp.up_proj"},
                              {"feed_forward.down", "mlp.down_proj"},
                              {"layers", "model.layers"},
                              {"gain", "model.norm.weight"},
                              {"output", config.is_tied ? "words" : "lm_head"},
                              {"words", "model.embed_tokens"}});
  if (config.is_tied) naming.ignored.emplace_back("lm_head.weight");
  for (const std::string& name : weights.names()) {
    if (name.find(".rotary_emb.") != std::string::npos) naming.ignored.push_back(name);
  }
  return naming;
}

Naming gguf_names(const Config& config) {
  Naming naming;
  naming.name_of = replacing({{"attention.gain", "attn_norm.weight"},
                              {"attention.query", "attn_q"},
                              {"attention.key", "attn_k"},
                              {"attention.value", "attn_v"},
                              {"attention.output", "attn_output"},
                              {"feed_forward.gain", "ffn_norm.weight"},
                              {"feed_forward.gate", "ffn_gate"},
                              {"feed_forward.up", "ffn_up"},
                              {"feed_forward.down", "ffn_down"},
                              {"layers", "blk"},
                              {"gain", "output_norm.weight"},
                              {"output", config.is_tied ? "words" : "output"},
                              {"words", "token_embd"}});
  naming.ignored = {"rope_freqs.weight"};
  return naming;
}

/// The layers take their sizes from the weights, so only this finds a configuration that is of another model.
void check_sizes(const Checkpoint& model) {
  const Config& config = model.config;
  const auto expect = [&](const std::string& path, const std::vector<std::int64_t>& sizes) {
    const std::string name = model.naming.name_of(path);
    if (model.weights.sizes(name) == sizes) return;
    std::string text;
    for (const std::int64_t size : sizes) text += (text.empty() ? "" : " x ") + std::to_string(size);
    throw std::runtime_error(model.weights.path() + ": " + name + " does not have the configuration's size of " + text);
  };
  const std::int64_t keys = config.heads.value * config.depth.value, queries = keys * config.group.value;
  for (std::size_t i = 0; i < config.windows.size(); ++i) {
    const std::string layer = "layers." + std::to_string(i);
    expect(layer + ".attention.query.weight", {queries, config.hidden});
    expect(layer + ".attention.key.weight", {keys, config.hidden});
    expect(layer + ".attention.value.weight", {keys, config.hidden});
    expect(layer + ".attention.output.weight", {config.hidden, queries});
    expect(layer + ".feed_forward.up.weight", {config.inner, config.hidden});
  }
}

/// A special token is its text, or an object with that.
std::string token_at(const Settings& settings, const std::string& key) {
  return settings.holds<std::string>(key) ? settings.get<std::string>(key)
                                          : settings.at(key).get<std::string>("content", "");
}

TemplateSource template_in(const ModelFolder& folder) {
  const Settings settings = folder.optional_settings("tokenizer_config.json");
  TemplateSource source{folder.path_of("tokenizer_config.json"), "", token_at(settings, "bos_token"),
                        token_at(settings, "eos_token")};
  if (folder.has("chat_template.jinja")) {
    source.file = folder.path_of("chat_template.jinja");
    source.text = folder.text("chat_template.jinja");
  } else if (settings.holds<std::string>("chat_template")) {
    source.text = settings.get<std::string>("chat_template");
  } else {
    for (const Settings& named : settings.list("chat_template")) {
      if (named.get<std::string>("name") == "default") source.text = named.get<std::string>("template");
    }
  }
  return source;
}

TemplateSource template_in(const Gguf& file, const examples::Tokenizer& tokenizer) {
  const auto token = [&](const char* key) { return file.has_key(key) ? tokenizer.bytes(file.value<int>(key)) : ""; };
  const char* const key = "tokenizer.chat_template";
  return {file.path(), file.has_key(key) ? file.value<std::string>(key) : "", token("tokenizer.ggml.bos_token_id"),
          token("tokenizer.ggml.eos_token_id")};
}

/// The defaults are those of transformers.
Generation generation_in(const Settings& json) {
  for (const char* key : {"num_beams", "encoder_repetition_penalty", "guidance_scale"}) json.require(key, {"1", "1.0"});
  for (const char* key : {"min_length", "min_new_tokens", "no_repeat_ngram_size", "penalty_alpha"})
    json.require(key, {"0", "0.0"});
  for (const char* key : {"bad_words_ids", "begin_suppress_tokens", "sequence_bias", "stop_strings", "suppress_tokens"})
    json.require(key, {"[]"});

  Generation generation;
  generation.sampling.temperature = 0;
  if (json.get("do_sample", false)) {
    for (const char* key : {"min_p", "epsilon_cutoff", "eta_cutoff"}) json.require(key, {"0", "0.0"});
    json.require("typical_p", {"1", "1.0"});
    generation.sampling.temperature = json.get("temperature", 1.0);
    generation.sampling.top_k = json.get<std::int64_t>("top_k", 50);
    generation.sampling.top_p = json.get("top_p", 1.0);
  }
  generation.repetition_penalty = json.get("repetition_penalty", 1.0);
  if (generation.repetition_penalty <= 0) json.refuse("repetition_penalty", "it must be positive");
  for (const std::int64_t id : json.get<std::vector<std::int64_t>>("eos_token_id", {}))
    generation.ends.insert(static_cast<int>(id));
  return generation;
}

Generation generation_in(const Gguf& file) {
  Generation generation;
  generation.sampling.temperature = 0;
  for (const char* key :
       {"tokenizer.ggml.eos_token_id", "tokenizer.ggml.eot_token_id", "tokenizer.ggml.eom_token_id"}) {
    if (file.has_key(key)) generation.ends.insert(file.value<int>(key));
  }
  return generation;
}

Checkpoint open_folder(const ModelFolder& folder) {
  const Settings json = folder.settings("config.json");
  const Config config = config_of(json);
  const char* const own = "generation_config.json";
  const Generation generation = generation_in(folder.has(own) ? folder.settings(own) : json);
  const examples::Tokenizer tokenizer(folder);
  const SafeTensors weights = folder.weights();
  return {config, tokenizer, template_in(folder), generation, weights, folder_names(config, weights), false};
}

Checkpoint open_gguf(const Gguf& file) {
  const Config config = config_of(file);
  const examples::Tokenizer tokenizer(file);
  return {config, tokenizer, template_in(file, tokenizer), generation_in(file), file, gguf_names(config), true};
}

}  // namespace

Checkpoint open_checkpoint(const std::string& path) {
  Checkpoint model = std::filesystem::is_directory(path) ? open_folder(ModelFolder(path)) : open_gguf(Gguf(path));
  // Qwen2 has biases for its queries, keys and values, and Llama may have them in every layer.
  model.naming.optional_biases = true;
  check_sizes(model);
  return model;
}

std::int64_t heads_in_grain(const Checkpoint& checkpoint, bool quantizes) {
  // That of Q8_0 and Q4_0. A layer whose inputs do not fill such blocks keeps its floats.
  constexpr std::int64_t written_block = 32;
  const Config& config = checkpoint.config;
  const std::int64_t width = config.group.value * config.depth.value;
  std::int64_t grain = width;
  if (quantizes && config.heads.value * width % written_block == 0) grain = std::lcm(grain, written_block);
  for (std::size_t i = 0; i < config.windows.size(); ++i) {
    const std::string name = checkpoint.naming.name_of("layers." + std::to_string(i) + ".attention.output.weight");
    grain = std::lcm(grain, checkpoint.weights.block_size(name));
  }
  return grain / width;
}

}  // namespace chat
