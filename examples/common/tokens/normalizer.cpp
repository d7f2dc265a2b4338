#include "normalizer.hpp"

#include <utf8proc.h>

#include <algorithm>

#include "common/utf8.hpp"
#include "steps.hpp"

namespace examples::tokens {
namespace {

const utf8proc_property_t& properties(char32_t c) { return *utf8proc_get_property(static_cast<utf8proc_int32_t>(c)); }

template <class Predicate>
void drop_if(std::u32string& text, Predicate predicate) {
  text.erase(std::remove_if(text.begin(), text.end(), predicate), text.end());
}

/// Drops control, format and private characters and U+FFFD, and makes all white space plain.
void clean(std::u32string& text) {
  drop_if(text, [](char32_t c) {
    const int category = properties(c).category;
    return c != '\t' && c != '\n' && c != '\r' &&
           (c == 0xFFFD || category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_CF ||
            category == UTF8PROC_CATEGORY_CO);
  });
  std::replace_if(text.begin(), text.end(), is_white_space, U' ');
}

void space_chinese(std::u32string& text) {
  constexpr char32_t ranges[][2] = {{0x3400, 0x4DBF},   {0x4E00, 0x9FFF},   {0xF900, 0xFAFF},  {0x20000, 0x2A6DF},
                                    {0x2A700, 0x2B81F}, {0x2B920, 0x2CEAF}, {0x2F800, 0x2FA1F}};
  std::u32string spaced;
  for (const char32_t c : text) {
    if (std::any_of(std::begin(ranges), std::end(ranges), [c](auto range) { return range[0] <= c && c <= range[1]; }))
      spaced += {U' ', c, U' '};
    else
      spaced += c;
  }
  text = std::move(spaced);
}

/// Unicode's form NFD or NFKD. utf8proc's own sorts a run of marks in quadratic time.
template <int options = UTF8PROC_DECOMPOSE>
void decompose(std::u32string& text) {
  std::u32string parts;
  for (const char32_t c : text) {
    // No character has more than 18.
    utf8proc_int32_t own[18];
    const utf8proc_ssize_t count = utf8proc_decompose_char(static_cast<utf8proc_int32_t>(c), own, std::size(own),
                                                           static_cast<utf8proc_option_t>(options), nullptr);
    for (utf8proc_ssize_t i = 0; i < count; ++i) parts += static_cast<char32_t>(own[i]);
  }
  const auto rank = [](char32_t c) { return properties(c).combining_class; };
  for (auto run = parts.begin(); run != parts.end();) {
    const auto end = std::find_if(run + 1, parts.end(), [&](char32_t c) { return rank(c) == 0; });
    if (end - run > 1) std::stable_sort(run, end, [&](char32_t a, char32_t b) { return rank(a) < rank(b); });
    run = end;
  }
  text = std::move(parts);
}

/// From NFD to NFC, or from NFKD to NFKC.
void compose(std::u32string& text) {
  std::vector<utf8proc_int32_t> parts(text.begin(), text.end());
  text.clear();
  for (auto run = parts.begin(); run != parts.end();) {
    // utf8proc 2.8 takes this Korean vowel for a syllable's empty ending, and drops it.
    const auto end = std::find(run + 1, parts.end(), 0x11A7);
    const auto options = static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_STABLE);
    text.append(run, run + utf8proc_normalize_utf32(&*run, end - run, options));
    run = end;
  }
}

void drop_accents(std::u32string& text) {
  drop_if(text, [](char32_t c) { return properties(c).category == UTF8PROC_CATEGORY_MN; });
}

void lower(std::u32string& text) {
  std::u32string lowered;
  for (const char32_t c : text) {
    lowered += static_cast<char32_t>(utf8proc_tolower(static_cast<utf8proc_int32_t>(c)));
    // The one letter that becomes two: the dot of the Turkish capital I stays.
    if (c == U'\u0130') lowered += U'\u0307';
  }
  text = std::move(lowered);
}

}  // namespace

bool is_white_space(char32_t character) {
  const int category = properties(character).category;
  return ('\t' <= character && character <= '\r') || character == 0x85 ||
         (UTF8PROC_CATEGORY_ZS <= category && category <= UTF8PROC_CATEGORY_ZP);
}

Normalizer::Normalizer(const Settings& root) {
  for (const Settings& step : steps_of(root, "normalizer", "normalizers")) {
    step.require("type", {R"("BertNormalizer")", R"("Lowercase")", R"("NFC")", R"("NFD")", R"("NFKC")", R"("NFKD")"});
    const auto type = step.get<std::string>("type");
    if (type == "BertNormalizer") {
      const bool lowers = step.get("lowercase", true);
      if (step.get("clean_text", true)) steps_.push_back(clean);
      if (step.get("handle_chinese_chars", true)) steps_.push_back(space_chinese);
      if (step.get("strip_accents", lowers)) steps_.insert(steps_.end(), {decompose<>, drop_accents});
      if (lowers) steps_.push_back(lower);
    } else if (type == "Lowercase") {
      steps_.push_back(lower);
    } else {
      steps_.push_back(type[2] == 'K' ? &decompose<UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT> : &decompose<>);
      if (type.back() == 'C') steps_.push_back(compose);
    }
  }
}

std::string Normalizer::operator()(std::string_view text) const {
  if (steps_.empty()) return std::string(text);
  std::u32string characters;
  while (!text.empty()) characters += take_character(text);
  for (const auto step : steps_) step(characters);
  std::string result;
  for (const char32_t c : characters) append_character(result, c);
  return result;
}

}  // namespace examples::tokens
