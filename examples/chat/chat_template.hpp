// How a model expects a conversation to be written down.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/tokenizer.hpp"

namespace chat {

/// What a model's files say of its template.
struct TemplateSource {
  /// For messages.
  std::string file;
  /// In the language Jinja.
  std::string text;
  /// The spellings of the template's `bos_token` and `eos_token`.
  std::string first_token, last_token;
};

struct Conversation {
  /// Without one, the template's own applies.
  std::optional<std::string> system;
  /// The user's and the model's, in turns. The first and the last are the user's.
  std::vector<std::string> messages;
};

/// ChatML, or the template of Llama 3 or Mistral NeMo. It is recognised by its fixed text, and never run.
class ChatTemplate {
 public:
  /// Throws `std::runtime_error` for any other template.
  ChatTemplate(const TemplateSource& source, examples::Tokenizer tokenizer);

  /// The tokens up to the start of the next answer. No text of the conversation becomes a special token.
  std::vector<int> encode(const Conversation& conversation) const;

  /// The token that ends an answer.
  int end_of_turn() const { return end_of_turn_; }

 private:
  examples::Tokenizer tokenizer_;
  std::string opening_;
  std::string before_system_, after_system_;
  std::string before_question_, after_question_, after_answer_;
  std::optional<std::string> default_system_;
  /// Else it has a turn of its own, at the start.
  bool is_system_in_last_question_ = false;
  bool trims_ = false;
  int end_of_turn_ = 0;
};

}  // namespace chat
