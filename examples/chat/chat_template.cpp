#include "chat_template.hpp"

#include <algorithm>
#include <ctime>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "jinja.hpp"

namespace chat {
namespace {

using Texts = std::vector<std::string>;

constexpr const char* usual_date = "26 Jul 2024";
constexpr const char* date_format = "%d %b %Y";

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string::npos; }

/// What lies between `start` and `end` in the first of the `pieces` that has both.
std::optional<std::string> between(const Texts& pieces, const std::string& start, const std::string& end) {
  for (const std::string& piece : pieces) {
    const std::size_t from = piece.find(start);
    const std::size_t to = from == std::string::npos ? from : piece.find(end, from + start.size());
    if (to != std::string::npos) return piece.substr(from + start.size(), to - from - start.size());
  }
  return std::nullopt;
}

/// The template's fixed text, without the names by which it finds the parts of a message.
Texts written_by(const std::string& jinja) {
  Texts pieces = fixed_text_of(jinja);
  const auto is_name = [](const std::string& piece) {
    return piece == "role" || piece == "content" || piece == "equalto";
  };
  pieces.erase(std::remove_if(pieces.begin(), pieces.end(), is_name), pieces.end());
  return pieces;
}

/// The rest of `piece` from the first place on where none of the `known` texts stands.
std::string_view unknown_rest(std::string_view piece, const Texts& known) {
  const auto starts_it = [&](const std::string& text) { return !text.empty() && piece.substr(0, text.size()) == text; };
  for (Texts::const_iterator found; (found = std::find_if(known.begin(), known.end(), starts_it)) != known.end();)
    piece.remove_prefix(found->size());
  return piece;
}

std::string today() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  char text[32];
  return {text, std::strftime(text, sizeof text, date_format, localtime_r(&now, &local))};
}

std::string_view trimmed(std::string_view text) {
  const char* const spaces = " \t\n\v\f\r";
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

}  // namespace

ChatTemplate::ChatTemplate(const TemplateSource& source, examples::Tokenizer tokenizer)
    : tokenizer_(std::move(tokenizer)) {
  const std::string& jinja = source.text;
  const auto refuse = [&](const std::string& why) {
    throw std::runtime_error(source.file + ": " + why +
                             ". The known chat templates are ChatML, Llama 3 and Mistral NeMo; --raw needs none");
  };
  if (jinja.empty()) refuse("there is no chat template");
  const Texts pieces = written_by(jinja);
  const std::string whole = std::accumulate(pieces.begin(), pieces.end(), std::string());

  // The first mark ends a turn. The template must write what is `needed`, and nothing but what is `known`.
  Texts marks, needed, known;
  if (contains(whole, "<|im_start|>")) {
    marks = {"<|im_end|>", "<|im_start|>"};
    before_system_ = "<|im_start|>system\n";
    after_system_ = after_answer_ = "<|im_end|>\n";
    before_question_ = "<|im_start|>user\n";
    after_question_ = "<|im_end|>\n<|im_start|>assistant\n";
    default_system_ = between(pieces, before_system_, "<|im_end|>");
    needed = {after_answer_, "<|im_start|>assistant\n"};
    known = {before_system_ + default_system_.value_or("")};
  } else if (contains(whole, "<|start_header_id|>")) {
    marks = {"<|eot_id|>", "<|start_header_id|>", "<|end_header_id|>"};
    before_system_ = "<|start_header_id|>system<|end_header_id|>\n\n";
    after_system_ = after_answer_ = "<|eot_id|>";
    before_question_ = "<|start_header_id|>user<|end_header_id|>\n\n";
    after_question_ = "<|eot_id|><|start_header_id|>assistant<|end_header_id|>\n\n";
    needed = {after_answer_, "<|start_header_id|>assistant<|end_header_id|>\n\n"};
    // Llama 3.1 and 3.2 start the system's turn with two dates.
    if (const auto date = between(pieces, "Cutting Knowledge Date: ", "\n")) {
      known = {"Cutting Knowledge Date: " + *date + '\n', "Today Date: ", usual_date, date_format};
      before_system_ += known[0] + known[1] + (contains(jinja, "strftime_now") ? today() : usual_date) + "\n\n";
      default_system_ = "";
    }
  } else if (contains(whole, "[INST]\n\n[/INST]") && contains(jinja, "loop.last")) {
    marks = {source.last_token, "[INST]", "[/INST]"};
    after_system_ = "\n\n";
    before_question_ = "[INST]";
    after_question_ = "[/INST]";
    after_answer_ = source.last_token;
    is_system_in_last_question_ = true;
  } else {
    refuse("the chat template is unknown. It starts with: " + jinja.substr(0, 80));
  }
  known.insert(known.end(), marks.begin(), marks.end());
  known.insert(known.end(), {"system", "user", "assistant", "\n", source.first_token});
  for (const std::string& piece : pieces) {
    if (const std::string_view rest = unknown_rest(piece, known); !rest.empty())
      refuse("the chat template writes the unknown text \"" + std::string(rest.substr(0, 80)) + '"');
  }
  for (const std::string& text : needed) {
    if (!contains(whole, text)) refuse("the chat template does not write \"" + text + '"');
  }

  const bool opens =
      contains(jinja, "bos_token") || (whole.rfind(source.first_token, 0) == 0 && source.first_token != marks[1]);
  if (opens && !source.first_token.empty()) marks.push_back(opening_ = source.first_token);
  for (const std::string& mark : marks) {
    if (!tokenizer_.find(mark)) refuse("the chat template has the mark " + mark + ", which is no token");
  }
  trims_ = contains(jinja, "|trim") || contains(jinja, "| trim") || contains(jinja, ".strip()");
  end_of_turn_ = *tokenizer_.find(marks.front());
}

std::vector<int> ChatTemplate::encode(const Conversation& conversation) const {
  std::vector<examples::TextPart> parts;
  const auto add_markup = [&](const std::string& text) { parts.push_back({text, true}); };
  const auto add_text = [&](const std::string& text) { parts.push_back({trims_ ? trimmed(text) : text, false}); };
  const auto add_system = [&] {
    const std::optional<std::string>& system = conversation.system ? conversation.system : default_system_;
    if (!system) return;
    add_markup(before_system_);
    add_text(*system);
    add_markup(after_system_);
  };
  add_markup(opening_);
  if (!is_system_in_last_question_) add_system();
  for (std::size_t i = 0; i < conversation.messages.size(); ++i) {
    const bool is_question = i % 2 == 0;
    if (is_question) add_markup(before_question_);
    if (is_system_in_last_question_ && i + 1 == conversation.messages.size()) add_system();
    add_text(conversation.messages[i]);
    add_markup(is_question ? after_question_ : after_answer_);
  }
  return tokenizer_.encode(parts);
}

}  // namespace chat
