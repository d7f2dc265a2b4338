#pragma once

#include <bitset>
#include <functional>
#include <map>

#include "normalizer.hpp"
#include "table.hpp"

namespace examples::tokens {

/// A text that knows for each byte whether it may be part of a special token.
struct MarkedText {
  std::string text;
  std::vector<bool> is_markup;

  void append(std::string_view part, bool part_is_markup) {
    text += part;
    is_markup.resize(text.size(), part_is_markup);
  }
};

/// The "added_tokens" of a tokenizer.json. They are cut out of a text before it is split into words.
class AddedTokens {
 public:
  struct Token {
    std::string content;
    bool is_special = false;
    /// It is sought after normalising, in its own normal form.
    bool is_normalized = false;
    /// It takes the white space on that side with it.
    bool strips_left = false;
    bool strips_right = false;
    /// It counts only where no letter or digit touches it.
    bool is_single_word = false;
  };

  AddedTokens(const Settings& root, const Table& table, const Normalizer& normalizer);

  /// Cuts out the tokens that are sought before normalising, or those that are sought after. It appends their ids, and
  /// calls `between(begin, end)` in its turn for the text around them.
  void split(const MarkedText& marked, bool is_normalized, std::vector<int>& ids,
             const std::function<void(std::size_t, std::size_t)>& between) const;

  const std::map<int, Token>& by_id() const { return by_id_; }
  /// Whether a token has a space in it.
  bool spans_words() const { return spans_words_; }

 private:
  struct Sought {
    std::string text;
    int id = 0;
  };

  struct Search {
    /// Sorted by their text.
    std::vector<Sought> tokens;
    std::bitset<256> first_bytes;

    const Sought* longest_at_start(std::string_view text) const;
  };

  std::map<int, Token> by_id_;
  Search raw_;
  Search normalized_;
  bool spans_words_ = false;
};

}  // namespace examples::tokens
