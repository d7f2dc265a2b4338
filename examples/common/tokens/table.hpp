#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace examples::tokens {

/// Throws unless `id` is from 0 to 2^22 - 1. That is far above any model's, and bounds the tables' memory.
int checked_id(std::int64_t id);

/// The spellings of tokens and their ids. It takes about 20 bytes a token beside the spelling, a quarter of a map's.
class Table {
 public:
  /// Of equal spellings, the later one is found. Throws if the id is taken.
  void add(std::string_view spelling, std::int64_t id);

  std::optional<int> find(std::string_view spelling) const;
  /// Empty for an id without a token.
  std::string_view spelling(int id) const;
  /// One more than the largest id.
  std::size_t size() const { return spans_.size(); }
  std::size_t longest_spelling() const { return longest_; }

 private:
  struct Span {
    std::uint32_t start = 0;
    std::uint32_t size = 0;
  };
  static constexpr int vacant = -1;

  std::size_t slot_of(std::string_view wanted) const;

  std::string spellings_;
  std::vector<Span> spans_;
  /// A hash table of ids, at most three quarters full. Its size is a power of 2.
  std::vector<int> slots_ = std::vector<int>(16, vacant);
  std::size_t count_ = 0;
  std::size_t longest_ = 0;
};

}  // namespace examples::tokens
