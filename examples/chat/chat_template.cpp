#include "chat_template.hpp"

#include <algorithm>
#include <ctime>
#include <stdexcept>
#include <utility>

namespace chat {
namespace {

constexpr std::size_t nowhere = std::string::npos;

bool contains(std::string_view text, std::string_view part) { return text.find(part) != nowhere; }

/// The rest of the first string of the `jinja` code that has `start`, and later `end`, up to that.
std::optional<std::string> literal_between(const std::string& jinja, const std::string& start, const std::string& end) {
  for (std::size_t at = jinja.find(start); at != nowhere; at = jinja.find(start, at + 1)) {
    const std::size_t opening = jinja.find_last_of("'\"", at);
    if (opening == nowhere) continue;
    std::string text;
    for (std::size_t i = at + start.size(); i < jinja.size() && jinja[i] != jinja[opening]; ++i) {
      if (jinja.compare(i, end.size(), end) == 0) return text;
      const bool is_escaped = jinja[i] == '\\';
      text += is_escaped ? jinja[++i] : jinja[i];
    }
  }
  return std::nullopt;
}

/// A string may have a line end as it is, or as an escape.
std::string with_line_ends(std::string jinja) {
  for (std::size_t at = jinja.find("\\n"); at != nowhere; at = jinja.find("\\n", at)) jinja.replace(at, 2, "\n");
  return jinja;
}

/// The marks such as `<|im_end|>` in the order of the text.
std::vector<std::string> marks_in(const std::string& jinja) {
  std::vector<std::string> marks;
  for (std::size_t at = jinja.find("<|"); at != nowhere; at = jinja.find("<|", at + 1)) {
    const std::size_t end = jinja.find_first_of("> \n", at);
    if (end != nowhere && jinja[end] == '>') marks.push_back(jinja.substr(at, end + 1 - at));
  }
  return marks;
}

/// Llama 3.1 and 3.2 start the system's turn with two dates.
std::string dates_in(const std::string& jinja) {
  const auto knowledge = literal_between(jinja, "Cutting Knowledge Date: ", "\n");
  if (!knowledge) return {};
  std::string today = "26 Jul 2024";
  if (contains(jinja, "strftime_now")) {
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    char text[32];
    today.assign(text, std::strftime(text, sizeof text, "%d %b %Y", localtime_r(&now, &local)));
  }
  return "Cutting Knowledge Date: " + *knowledge + "\nToday Date: " + today + "\n\n";
}

std::string_view trimmed(std::string_view text) {
  const char* const spaces = " \t\n\v\f\r";
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

}  // namespace

ChatTemplate::ChatTemplate(const TemplateSource& source, examples::Tokenizer tokenizer)
    : tokenizer_(std::move(tokenizer)) {
  const std::string jinja = with_line_ends(source.text);
  const auto refuse = [&](const std::string& why) {
    throw std::runtime_error(source.file + ": " + why +
                             ". The known chat templates are ChatML, Llama 3 and Mistral NeMo; --raw needs none");
  };
  if (jinja.empty()) refuse("there is no chat template");

  // The first mark ends a turn. Tools have further ones.
  std::vector<std::string> marks, tool_marks;
  if (contains(jinja, "<|im_start|>assistant\n")) {
    marks = {"<|im_end|>", "<|im_start|>"};
    before_system_ = "<|im_start|>system\n";
    after_system_ = after_answer_ = "<|im_end|>\n";
    before_question_ = "<|im_start|>user\n";
    after_question_ = "<|im_end|>\n<|im_start|>assistant\n";
    default_system_ = literal_between(jinja, before_system_, "<|im_end|>");
  } else if (contains(jinja, "<|start_header_id|>assistant<|end_header_id|>\n\n")) {
    marks = {"<|eot_id|>", "<|start_header_id|>", "<|end_header_id|>"};
    tool_marks = {"<|eom_id|>", "<|python_tag|>"};
    const std::string dates = dates_in(jinja);
    before_system_ = "<|start_header_id|>system<|end_header_id|>\n\n" + dates;
    after_system_ = after_answer_ = "<|eot_id|>";
    before_question_ = "<|start_header_id|>user<|end_header_id|>\n\n";
    after_question_ = "<|eot_id|><|start_header_id|>assistant<|end_header_id|>\n\n";
    if (!dates.empty()) default_system_ = "";
  } else if (contains(jinja, "\"[INST]\" + system_message + \"\n\n\"")) {
    marks = {source.last_token, "[INST]", "[/INST]"};
    after_system_ = "\n\n";
    before_question_ = "[INST]";
    after_question_ = "[/INST]";
    after_answer_ = source.last_token;
    is_system_in_last_question_ = true;
  }
  const std::vector<std::string> found = marks_in(jinja);
  if (marks.empty()) {
    refuse("the chat template is unknown. It " +
           (found.empty() ? "starts with " + source.text.substr(0, 80) : "ends with the mark " + found.back()));
  }
  for (const std::string& mark : found) {
    if (std::count(marks.begin(), marks.end(), mark) + std::count(tool_marks.begin(), tool_marks.end(), mark) == 0)
      refuse("the chat template has the unknown mark " + mark);
  }
  if (contains(jinja, "think>")) refuse("the chat template has the unknown mark <think>");
  if (default_system_.value_or("").empty() && contains(jinja, "You are "))
    refuse("the chat template has its system prompt in an unknown place");

  if (contains(jinja, "bos_token") && !source.first_token.empty()) marks.push_back(opening_ = source.first_token);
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
