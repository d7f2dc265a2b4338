#include "dictionary.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>
#include <string_view>

#include "common/text.hpp"
#include "common/utf8.hpp"
#include "recipe.hpp"

namespace train {
namespace {

using Texts = std::vector<std::string>;

constexpr const char* entry_form =
    "A line has a word and its phonemes, with spaces between them: tomato T AH M EY T OW";

Texts fields_of(std::string_view text) {
  Texts fields;
  for (std::size_t start = 0; (start = text.find_first_not_of(" \t", start)) != std::string_view::npos;)
    start += fields.emplace_back(text.substr(start, text.find_first_of(" \t", start) - start)).size();
  return fields;
}

template <class Range>
std::string joined(const Range& texts) {
  std::string line;
  for (const std::string& text : texts) line.append(line.empty() ? "" : " ").append(text);
  return line;
}

std::string replaced(std::string text, std::string_view old, const char* by) {
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos;) text.replace(at, old.size(), by);
  return text;
}

/// In lower case, and with the plain apostrophe.
std::string plain_form(const std::string& word) { return replaced(examples::composed_lower_case(word), "\u2019", "'"); }

Texts letters_of(std::string_view word) {
  Texts letters;
  while (!word.empty()) examples::append_character(letters.emplace_back(), examples::take_character(word));
  return letters;
}

/// FNV-1a, which unlike `std::hash` is the same everywhere.
std::uint64_t hash_of(const std::string& text, std::uint64_t hash = 0xCBF29CE484222325) {
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  return mixed(hash);
}

/// Without the number of an alternative, as in `read(2)`.
std::string headword(const std::string& field) {
  const std::size_t open = field.find_last_not_of("0123456789", field.size() - 2);
  const bool is_numbered = field.back() == ')' && open > 0 && open < field.size() - 2 && field[open] == '(';
  return is_numbered ? field.substr(0, open) : field;
}

struct Entry {
  std::string word;
  Texts phonemes;
};

/// It has no word if the line is empty or a comment.
Entry entry_of(const std::string& line) {
  Texts fields = fields_of(replaced(line, "\u00A0", " "));
  fields.erase(std::find(fields.begin(), fields.end(), "#"), fields.end());
  if (fields.empty() || fields[0].rfind(";;;", 0) == 0) return {};
  Entry entry{plain_form(headword(fields[0])), {fields.begin() + 1, fields.end()}};
  const auto refuse = [](const std::string& cause) { throw std::runtime_error(cause + ". " + entry_form); };
  // Only the first character may be punctuation, as in CMUdict's ",comma".
  const auto has_separator = [](const std::string& field) { return field.find_first_of(",;|\"", 1) < field.size(); };
  if (const auto bad = std::find_if(fields.begin(), fields.end(), has_separator); bad != fields.end())
    refuse(*bad + " has a separator or a quote of a CSV file");
  if (entry.phonemes.empty()) refuse(fields[0] + " has no phonemes");
  if (const std::string& first = fields[1]; first.find_first_not_of("0123456789.") >= first.size() && first.size() > 2)
    refuse(first + " is a number, and no phoneme");
  if (const std::size_t tab = line.find('\t'); tab != std::string::npos && tab < line.find_last_not_of(" \t") &&
                                               tab < line.find(" # ") && fields_of(line.substr(0, tab)).size() > 1)
    refuse('"' + line.substr(0, tab) + "\" before the tab is more than one word");
  if (std::max(letters_of(entry.word).size(), entry.phonemes.size()) > most_symbols)
    throw std::runtime_error("a word may have at most " + std::to_string(most_symbols) + " letters or phonemes");
  return entry;
}

/// The pronunciations of each word, with a space between their phonemes.
std::map<std::string, Texts> entries_in(const std::string& path) {
  std::map<std::string, Texts> entries;
  // Those of the first entry, until another entry has one of them.
  Texts lone_phonemes;
  std::string first_place;
  examples::LineReader reader(path);
  std::size_t number = 0;
  for (examples::Line line; reader.read(line);) {
    const std::string place = path + ": line " + std::to_string(++number);
    const auto [word, phonemes] = examples::naming_file(place, [&] { return entry_of(line.text); });
    if (word.empty()) continue;
    if (entries.empty()) {
      first_place = place;
      lone_phonemes = phonemes;
    } else if (std::find_first_of(phonemes.begin(), phonemes.end(), lone_phonemes.begin(), lone_phonemes.end()) !=
               phonemes.end()) {
      lone_phonemes.clear();
    }
    entries[word].push_back(joined(phonemes));
  }
  if (entries.size() > 1 && !lone_phonemes.empty()) {
    throw std::runtime_error(first_place + " looks like a title, as no other line has any of its phonemes (" +
                             joined(lone_phonemes) + "). Remove it, or start it with \"# \"");
  }
  return entries;
}

Symbols numbers_of(const Texts& symbols, const Alphabet& alphabet) {
  Symbols numbers;
  numbers.reserve(symbols.size());
  for (const std::string& symbol : symbols) numbers.push_back(alphabet.number_of(symbol));
  return numbers;
}

}  // namespace

Alphabet::Alphabet(const std::string& text) : symbols_(fields_of(text)) {}

std::int64_t Alphabet::number_of(const std::string& symbol) const {
  const auto found = std::lower_bound(symbols_.begin(), symbols_.end(), symbol);
  return found != symbols_.end() && *found == symbol ? found - symbols_.begin() + 1 : 0;
}

std::string Alphabet::text() const { return joined(symbols_); }

std::string Alphabet::text_of(const Symbols& numbers) const {
  Texts symbols;
  for (const std::int64_t number : numbers) symbols.push_back(symbols_.at(number - 1));
  return joined(symbols);
}

Symbols Alphabets::spell(const std::string& word) const {
  if (word.empty()) throw std::runtime_error("a word is empty");
  return examples::naming_file(word, [&] {
    const Texts spelling = letters_of(plain_form(word));
    for (const std::string& letter : spelling) {
      if (letters.number_of(letter) == 0)
        throw std::runtime_error("the model does not know \"" + letter + "\". Its letters are: " + letters.text());
    }
    if (spelling.size() > longest_word) {
      throw std::runtime_error("it has " + std::to_string(spelling.size()) +
                               " letters, and the model has learned words of at most " + std::to_string(longest_word));
    }
    return numbers_of(spelling, letters);
  });
}

Dictionary read_dictionary(const std::string& path) {
  const auto entries = entries_in(path);
  std::set<std::string> letters, phonemes;
  std::uint64_t hash = 0;
  for (const auto& [word, pronunciations] : entries) {
    for (const std::string& letter : letters_of(word)) letters.insert(letter);
    for (const std::string& pronunciation : pronunciations) {
      for (const std::string& phoneme : fields_of(pronunciation)) phonemes.insert(phoneme);
      hash = hash_of(pronunciation, hash_of(word, hash));
    }
  }

  Dictionary dictionary;
  Alphabets& alphabets = dictionary.alphabets;
  alphabets = {Alphabet(joined(letters)), Alphabet(joined(phonemes))};
  dictionary.fingerprint = std::to_string(entries.size()) + " words with the hash " + std::to_string(hash);
  for (const auto& [spelling, pronunciations] : entries) {
    Word word{numbers_of(letters_of(spelling), alphabets.letters), {}};
    for (const std::string& pronunciation : pronunciations)
      word.pronunciations.push_back(numbers_of(fields_of(pronunciation), alphabets.phonemes));
    if (hash_of(spelling) % 10 == 0) {
      dictionary.held_out.push_back(std::move(word));
    } else {
      alphabets.longest_word = std::max(alphabets.longest_word, word.letters.size());
      for (Symbols& pronunciation : word.pronunciations)
        dictionary.training.push_back({word.letters, std::move(pronunciation)});
    }
  }
  if (dictionary.training.empty() || dictionary.held_out.empty()) {
    throw std::runtime_error(path + ": " + std::to_string(entries.size()) +
                             " words are too few to learn from some, and hold out a tenth");
  }
  return dictionary;
}

}  // namespace train
