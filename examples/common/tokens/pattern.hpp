#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace examples::tokens {

/// A regular expression in the dialect of tokenizer.json, which is Oniguruma's. PCRE2 runs it.
class Pattern {
 public:
  /// Throws `std::runtime_error` for what is wrong, and for what PCRE2 would read otherwise.
  explicit Pattern(std::string_view expression);

  /// Calls `visit(piece, is_match)` for the matches in `text` and the gaps between them, in order. No piece is empty.
  /// The text must be valid UTF-8, which is not checked.
  void split(std::string_view text, const std::function<void(std::string_view, bool)>& visit) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace examples::tokens
