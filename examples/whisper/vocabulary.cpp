#include "vocabulary.hpp"

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "common/utf8.hpp"

namespace whisper {
namespace {

using examples::Settings;

/// The times from 0 to 30 seconds, in steps of 20 ms, follow the token that turns them off.
constexpr std::int64_t time_tokens = 1501;

/// The token that "forced_decoder_ids" puts at `place` of the prompt: 1 is the language, and 2 the task.
std::optional<std::int64_t> forced_token(const Settings& config, std::int64_t place) {
  for (const Settings& pair : config.list("forced_decoder_ids")) {
    if (pair.get<std::int64_t>("0") == place && pair.has("1")) return pair.get<std::int64_t>("1");
  }
  return std::nullopt;
}

std::int64_t task_token(const Settings& config) {
  config.require("task", {R"("transcribe")", R"("translate")"});
  const auto forced = config.has("task") ? std::nullopt : forced_token(config, 2);
  return forced ? *forced : config.at("task_to_id").get<std::int64_t>(config.get<std::string>("task", "transcribe"));
}

}  // namespace

Vocabulary::Vocabulary(const std::string& folder)
    : tokenizer_(examples::ModelFolder(folder)),
      config_(examples::ModelFolder(folder).settings("generation_config.json")),
      start_(config_.get<std::int64_t>("decoder_start_token_id")),
      task_(task_token(config_)),
      no_timestamps_(config_.get<std::int64_t>("no_timestamps_token_id")),
      end_(config_.get<std::int64_t>("eos_token_id")),
      suppressed_(config_.get("suppress_tokens", Tokens())),
      suppressed_first_(config_.get("begin_suppress_tokens", Tokens())) {
  const Settings ids = config_.at("lang_to_id");
  for (const std::string& token : ids.keys()) {
    if (token.size() > 4) languages_[token.substr(2, token.size() - 4)] = ids.get<std::int64_t>(token);
  }
  if (languages_.empty()) config_.refuse("lang_to_id", "it must list the languages");
  // For Whisper, transformers counts neither limit from the prompt's start.
  const std::string limit = config_.has("max_new_tokens") ? "max_new_tokens" : "max_length";
  most_tokens_ = config_.get<std::int64_t>(limit, INT64_MAX);
  if (most_tokens_ < 1) config_.refuse(limit, "it must be positive");
}

std::int64_t Vocabulary::own_language() const {
  if (const auto forced = forced_token(config_, 1); forced && !config_.has("language")) return *forced;
  const auto name = config_.get<std::string>("language", "en");
  for (const auto& [code, id] : languages_) {
    if (name == code || name == "<|" + code + "|>" || (code == "en" && (name == "english" || name == "English")))
      return id;
  }
  config_.refuse("language", "that is none of the model's codes. Give the code with --language");
}

Tokens Vocabulary::prompt(const std::string& language) const {
  if (language.empty()) return {start_, own_language(), task_, no_timestamps_};
  if (const auto found = languages_.find(language); found != languages_.end())
    return {start_, found->second, task_, no_timestamps_};
  std::string message = "the model has no language \"" + language + "\"; its codes are";
  for (const auto& [code, id] : languages_) message += ' ' + code;
  throw std::runtime_error(message);
}

std::string Vocabulary::text_of(const Tokens& tokens) const {
  examples::Utf8Stream stream;
  std::string text;
  for (const std::int64_t token : tokens) {
    const auto id = static_cast<int>(token);
    const bool is_control = tokenizer_.is_special(id) || (end_ <= token && token - time_tokens <= no_timestamps_);
    if (!is_control) text += stream.add(tokenizer_.bytes(id));
  }
  text += stream.finish();
  std::replace_if(
      text.begin(), text.end(), [](unsigned char byte) { return byte < ' '; }, ' ');
  text.erase(0, text.find_first_not_of(' '));
  return text.erase(text.find_last_not_of(' ') + 1);
}

}  // namespace whisper
