#include "configuration.hpp"

namespace whisper {
namespace {

template <class Axis>
void require_size(const examples::Settings& config, std::initializer_list<const char*> keys) {
  for (const char* key : keys) config.require(key, {std::to_string(static_size_v<Axis>)});
}

void check_model(const examples::Settings& config) {
  config.require("model_type", {R"("whisper")"});
  config.require("activation_function", {R"("gelu")"});
  config.require("scale_embedding", {"false"});
  config.require("tie_word_embeddings", {"true"});
  require_size<Hidden>(config, {"d_model"});
  require_size<Heads>(config, {"encoder_attention_heads", "decoder_attention_heads"});
  require_size<Inner>(config, {"encoder_ffn_dim", "decoder_ffn_dim"});
  require_size<Mel>(config, {"num_mel_bins"});
  require_size<Audio>(config, {"max_source_positions"});
  require_size<Position>(config, {"max_target_positions"});
}

void check_features(const examples::Settings& config) {
  require_size<Mel>(config, {"feature_size"});
  config.require("sampling_rate", {std::to_string(sample_rate)});
  config.require("chunk_length", {"30"});
  config.require("hop_length", {"160"});
  config.require("n_fft", {"400"});
  config.require("dither", {"0"});
  config.require("padding_value", {"0"});
  config.require("padding_side", {R"("right")"});
}

void check_search(const examples::Settings& config) {
  config.require("is_multilingual", {"true"});
  for (const char* key : {"do_sample", "return_timestamps", "condition_on_prev_tokens"}) config.require(key, {"false"});
  for (const char* key :
       {"repetition_penalty", "encoder_repetition_penalty", "length_penalty", "guidance_scale", "num_beam_groups"})
    config.require(key, {"1"});
  for (const char* key : {"no_repeat_ngram_size", "encoder_no_repeat_ngram_size", "min_length", "min_new_tokens"})
    config.require(key, {"0"});
  for (const char* key : {"bad_words_ids", "force_words_ids", "sequence_bias", "stop_strings", "forced_bos_token_id",
                          "forced_eos_token_id", "exponential_decay_length_penalty", "no_speech_threshold",
                          "logprob_threshold", "compression_ratio_threshold"})
    config.require(key, {});
  for (const examples::Settings& forced : config.list("forced_decoder_ids")) {
    forced.require("0", {"1", "2", "3"});
    if (forced.get<std::int64_t>("0") == 3)
      forced.require("1", {std::to_string(config.get<std::int64_t>("no_timestamps_token_id"))});
  }
}

}  // namespace

SafeTensors checked_weights(const examples::ModelFolder& folder) {
  const examples::Settings config = folder.optional_settings("config.json");
  check_model(config);
  check_features(folder.optional_settings("preprocessor_config.json"));
  check_features(folder.optional_settings("processor_config.json").at("feature_extractor"));
  check_search(folder.settings("generation_config.json"));
  SafeTensors weights = folder.weights();
  examples::check_layer_count(config, "encoder_layers", weights, "model.encoder.layers.");
  examples::check_layer_count(config, "decoder_layers", weights, "model.decoder.layers.");
  return weights;
}

}  // namespace whisper
