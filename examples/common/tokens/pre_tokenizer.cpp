#include "pre_tokenizer.hpp"

#include <stdexcept>

#include "steps.hpp"

namespace examples::tokens {
namespace {

/// Each punctuation mark and each of ASCII's symbols is a word of its own.
constexpr const char* bert_words = R"([^\s\p{P}$+<=>^`|~]+|\S)";
constexpr const char* gpt2_words = R"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)";

Pattern pattern_of(const Settings& choice) {
  choice.require("String", {});
  const auto expression = choice.get<std::string>("Regex");
  try {
    return Pattern(expression);
  } catch (const std::runtime_error& error) {
    choice.refuse("Regex", error.what());
  }
}

}  // namespace

PreTokenizer::PreTokenizer(const Settings& root) {
  for (const Settings& settings : steps_of(root, "pre_tokenizer", "pretokenizers")) {
    settings.require("type", {R"("BertPreTokenizer")", R"("ByteLevel")", R"("Digits")", R"("Split")"});
    if (is_byte_level_) settings.refuse("type", "no step is supported after \"ByteLevel\"");
    const auto type = settings.get<std::string>("type");
    Step step;
    if (type == "BertPreTokenizer") {
      step.pattern = Pattern(bert_words);
      step.keeps_gaps = false;
      drops_spaces_ = drops_spaces_ || steps_.empty();
    } else if (type == "ByteLevel") {
      if (settings.get("use_regex", true)) step.pattern = Pattern(gpt2_words);
      step.adds_space = settings.get<bool>("add_prefix_space");
      is_byte_level_ = true;
    } else if (type == "Digits") {
      step.pattern = Pattern(settings.get<bool>("individual_digits") ? R"(\p{N})" : R"(\p{N}+)");
    } else {
      settings.require("behavior", {R"("Isolated")", R"("Removed")"});
      step.pattern = pattern_of(settings.at("pattern"));
      if (settings.get<std::string>("behavior") == "Removed")
        (settings.get("invert", false) ? step.keeps_gaps : step.keeps_matches) = false;
    }
    steps_.push_back(std::move(step));
  }
}

void PreTokenizer::split_from(std::size_t first_step, std::string_view text, const Visit& visit) const {
  if (text.empty()) return;
  if (first_step == steps_.size()) return visit(text);
  const Step& step = steps_[first_step];
  if (step.adds_space && text[0] != ' ') return split_from(first_step, ' ' + std::string(text), visit);
  if (!step.pattern) return split_from(first_step + 1, text, visit);
  step.pattern->split(text, [&](std::string_view piece, bool is_match) {
    if (is_match ? step.keeps_matches : step.keeps_gaps) split_from(first_step + 1, piece, visit);
  });
}

}  // namespace examples::tokens
