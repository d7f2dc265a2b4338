#include "recipe.hpp"

#include <algorithm>
#include <map>

namespace minilm {
namespace {

using examples::ModelFolder;
using examples::Settings;

/// The value that `choices` has for the string at `key`.
template <class T>
T choose(const Settings& settings, const std::string& key, const std::map<std::string, T>& choices) {
  std::vector<std::string> names;
  names.reserve(choices.size());
  for (const auto& choice : choices) names.push_back('"' + choice.first + '"');
  settings.require(key, names);
  return choices.at(settings.get<std::string>(key));
}

void read_encoder(const Settings& config, Variant& variant) {
  config.require("model_type", {R"("bert")", R"("electra")"});
  config.require("hidden_size", {std::to_string(static_size_v<Hidden>)});
  config.require("num_attention_heads", {std::to_string(static_size_v<Heads>)});
  config.require("intermediate_size", {std::to_string(static_size_v<Inner>)});
  config.require("type_vocab_size", {std::to_string(static_size_v<Segment>)});
  config.require("position_embedding_type", {R"("absolute")"});
  config.require("is_decoder", {"false"});
  config.require("is_causal", {"false"});
  config.require("pruned_heads", {"{}"});
  using nn::Activation;
  if (config.has("hidden_act")) {
    variant.activation = choose<Activation>(config, "hidden_act",
                                            {{"gelu", Activation::gelu},
                                             {"gelu_new", Activation::gelu_tanh},
                                             {"gelu_pytorch_tanh", Activation::gelu_tanh},
                                             {"relu", Activation::relu},
                                             {"silu", Activation::silu},
                                             {"swish", Activation::silu}});
  }
  variant.epsilon = config.get("layer_norm_eps", variant.epsilon);
  if (variant.epsilon < 0) config.refuse("layer_norm_eps", "it must not be negative");
}

/// Newer files name the mode, and older ones have a flag for each.
Pooling read_pooling(const Settings& config) {
  if (config.has("pooling_mode")) {
    return choose<Pooling>(
        config, "pooling_mode",
        {{"mean", Pooling::mean}, {"max", Pooling::max}, {"cls", Pooling::first}, {"lasttoken", Pooling::last}});
  }
  const std::map<std::string, Pooling> flags{{"pooling_mode_mean_tokens", Pooling::mean},
                                             {"pooling_mode_max_tokens", Pooling::max},
                                             {"pooling_mode_cls_token", Pooling::first},
                                             {"pooling_mode_lasttoken", Pooling::last}};
  std::string chosen;
  for (const std::string& key : config.keys()) {
    if (key.rfind("pooling_mode_", 0) != 0 || !config.get(key, false)) continue;
    if (flags.count(key) == 0) config.require(key, {"false"});
    if (!chosen.empty()) config.refuse(key, "so is \"" + chosen + "\", and only one mode is supported");
    chosen = key;
  }
  return chosen.empty() ? Pooling::mean : flags.at(chosen);
}

/// What modules.json chains: the encoder's folder, the settings of its pooling, and perhaps a normalisation.
struct Modules {
  ModelFolder encoder;
  Settings pooling;
  bool normalizes = true;
};

Modules read_modules(const ModelFolder& folder) {
  if (!folder.has("modules.json")) return {folder, folder.optional_settings("1_Pooling/config.json")};
  const Settings list = folder.settings("modules.json");
  const std::vector<std::string> supported{"Transformer", "Pooling", "Normalize"};
  const std::size_t count = list.keys().size();
  std::vector<std::string> paths;
  for (std::size_t place = 0; place < std::max<std::size_t>(count, 2); ++place) {
    const Settings module = list.at(std::to_string(place));
    // The classes move between the package's versions, but keep their names.
    const auto type = module.get<std::string>("type", "");
    if (place >= supported.size() || type.rfind("sentence_transformers.", 0) != 0 ||
        type.substr(type.rfind('.') + 1) != supported[place])
      module.refuse("type", "the modules must be a Transformer, a Pooling and perhaps a Normalize");
    paths.push_back(folder.path_of(module.get<std::string>("path")));
  }
  const bool normalizes = count == 3;
  if (normalizes) {
    const Settings config = folder.optional_settings(list.at("2").get<std::string>("path") + "/config.json");
    for (const char* key : {"module_input_name", "module_output_name"})
      config.require(key, {R"("sentence_embedding")"});
  }
  return {ModelFolder(paths[0]), ModelFolder(paths[1]).settings("config.json"), normalizes};
}

void check_text_settings(const Settings& module, const Settings& tokenizer) {
  module.require("transformer_task", {R"("feature-extraction")"});
  module.require("module_output_name", {R"("token_embeddings")"});
  const Settings text = module.at("modality_config").at("text");
  text.require("method", {R"("forward")"});
  text.require("method_output_name", {R"("last_hidden_state")"});
  for (const char* key : {"model_args", "model_kwargs", "tokenizer_args", "processor_kwargs", "processing_kwargs",
                          "config_args", "config_kwargs"})
    module.require(key, {"{}"});
  module.require("tokenizer_name_or_path", {});
  tokenizer.require("truncation_side", {R"("right")"});
  tokenizer.require("padding_side", {R"("right")"});
  tokenizer.require("split_special_tokens", {"false"});
}

std::string read_prompt(const Settings& model, const Settings& pooling) {
  model.require("model_type", {R"("SentenceTransformer")"});
  model.require("truncate_dim", {std::to_string(static_size_v<Hidden>)});
  if (!model.has("default_prompt_name")) return "";
  auto prompt = model.at("prompts").get<std::string>(model.get<std::string>("default_prompt_name"));
  if (!prompt.empty()) pooling.require("include_prompt", {"true"});
  return prompt;
}

/// A tokenizer without a limit states 1e30.
double read_limit(const Settings& settings, const std::string& key, double otherwise) {
  const double limit = settings.get(key, otherwise);
  if (settings.has(key) && limit < 2) settings.refuse(key, "it must be at least 2");
  return limit;
}

}  // namespace

Recipe read_recipe(const ModelFolder& folder) {
  const Modules modules = read_modules(folder);
  const ModelFolder& encoder = modules.encoder;
  const Settings config = encoder.optional_settings("config.json");
  const Settings module = encoder.optional_settings("sentence_bert_config.json");
  const Settings tokenizer = encoder.optional_settings("tokenizer_config.json");
  Variant variant;
  read_encoder(config, variant);
  variant.pooling = read_pooling(modules.pooling);
  variant.normalizes = modules.normalizes;
  check_text_settings(module, tokenizer);
  const std::string prompt =
      read_prompt(folder.optional_settings("config_sentence_transformers.json"), modules.pooling);

  const SafeTensors weights = encoder.weights();
  examples::check_layer_count(config, "num_hidden_layers", weights, "encoder.layer.");
  const auto positions = size<Position>(weights.shape<Data<Position, Hidden>>("embeddings.position_embeddings.weight"));
  if (config.get("max_position_embeddings", positions) != positions)
    config.refuse("max_position_embeddings", "the weights have " + std::to_string(positions));
  const auto table = static_cast<double>(positions);
  const double unstated = folder.has("modules.json") || encoder.has("tokenizer_config.json") ? table : 256;
  const double limit = read_limit(module, "max_seq_length", read_limit(tokenizer, "model_max_length", unstated));
  return {weights, examples::Tokenizer(encoder, module.get("do_lower_case", false)), variant, prompt,
          static_cast<std::size_t>(std::min(limit, table))};
}

}  // namespace minilm
