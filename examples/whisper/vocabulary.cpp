#include "vocabulary.hpp"

#include <utf8proc.h>

#include <fstream>
#include <nlohmann/json.hpp>

namespace whisper {
namespace {

template <class Read>
void read_json(const std::string& path, Read read) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot open " + path);
  try {
    read(nlohmann::json::parse(file));
  } catch (const nlohmann::json::exception& error) {
    throw std::runtime_error(path + ": " + error.what());
  }
}

/// Calls `visit(code_point, bytes)` for each character, with -1 for a byte that starts none.
template <class Visit>
void for_each_character(const std::string& text, Visit visit) {
  for (std::size_t i = 0; i < text.size();) {
    utf8proc_int32_t code = -1;
    const auto size =
        std::max<utf8proc_ssize_t>(utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(&text[i]),
                                                    static_cast<utf8proc_ssize_t>(text.size() - i), &code),
                                   1);
    visit(code, text.substr(i, size));
    i += size;
  }
}

/// A token spells a visible Latin-1 byte as itself, and the others, in order, as the characters from 256 on.
std::string bytes_of(const std::string& token) {
  std::string bytes;
  for_each_character(token, [&](int code, const std::string& /*spelling*/) {
    const int hidden = code - 256;
    bytes += static_cast<char>(hidden < 0 ? code : hidden <= 32 ? hidden : hidden <= 66 ? hidden + 94 : 173);
  });
  return bytes;
}

}  // namespace

Vocabulary::Vocabulary(const std::string& folder) {
  read_json(folder + "/generation_config.json", [&](const nlohmann::json& config) {
    config.at("decoder_start_token_id").get_to(start_);
    config.at("task_to_id").at("transcribe").get_to(transcribe_);
    config.at("no_timestamps_token_id").get_to(no_timestamps_);
    config.at("eos_token_id").get_to(end_);
    config.at("suppress_tokens").get_to(suppressed_);
    config.at("begin_suppress_tokens").get_to(suppressed_first_);
    config.at("lang_to_id").get_to(languages_);
  });
  read_json(folder + "/vocab.json", [&](const nlohmann::json& tokens) {
    for (const auto& [token, id] : tokens.items()) {
      if (id != end_) bytes_[id.get<std::int64_t>()] = bytes_of(token);
    }
  });
}

Tokens Vocabulary::prompt(const std::string& language) const {
  const auto found = languages_.find("<|" + language + "|>");
  if (found != languages_.end()) return {start_, found->second, transcribe_, no_timestamps_};
  std::string message = "the model has no language \"" + language + "\"; its codes are";
  for (const auto& [token, id] : languages_) message += ' ' + token.substr(2, token.size() - 4);
  throw std::runtime_error(message);
}

std::string Vocabulary::text_of(const Tokens& tokens) const {
  std::string bytes;
  for (const std::int64_t token : tokens) {
    if (const auto found = bytes_.find(token); found != bytes_.end()) bytes += found->second;
  }
  std::string text;
  for_each_character(bytes, [&](int code, const std::string& spelling) {
    text += code < 0 ? "\uFFFD" : code < ' ' ? " " : spelling;
  });
  text.erase(0, text.find_first_not_of(' '));
  return text.erase(text.find_last_not_of(' ') + 1);
}

}  // namespace whisper
