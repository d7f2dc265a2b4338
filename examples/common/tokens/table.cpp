#include "table.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace examples::tokens {

int checked_id(std::int64_t id) {
  constexpr std::int64_t largest = (1 << 22) - 1;
  if (id < 0 || id > largest)
    throw std::runtime_error("a token's id must be from 0 to " + std::to_string(largest) + ", not " +
                             std::to_string(id));
  return static_cast<int>(id);
}

void Table::add(std::string_view spelling, std::int64_t id) {
  const auto place = static_cast<std::size_t>(checked_id(id));
  if (place >= spans_.size()) spans_.resize(place + 1);
  if (spans_[place].size > 0) throw std::runtime_error("two tokens have the id " + std::to_string(id));
  if (spellings_.size() + spelling.size() > UINT32_MAX) throw std::runtime_error("the tokens take more than 4 GB");
  spans_[place] = {static_cast<std::uint32_t>(spellings_.size()), static_cast<std::uint32_t>(spelling.size())};
  spellings_ += spelling;
  longest_ = std::max(longest_, spelling.size());
  if (4 * ++count_ > 3 * slots_.size()) {
    for (const int known : std::exchange(slots_, std::vector<int>(2 * slots_.size(), vacant))) {
      if (known != vacant) slots_[slot_of(this->spelling(known))] = known;
    }
  }
  slots_[slot_of(spelling)] = static_cast<int>(id);
}

std::optional<int> Table::find(std::string_view spelling) const {
  const int id = slots_[slot_of(spelling)];
  return id == vacant ? std::nullopt : std::optional(id);
}

std::string_view Table::spelling(int id) const {
  if (id < 0 || static_cast<std::size_t>(id) >= spans_.size()) return {};
  return {spellings_.data() + spans_[id].start, spans_[id].size};
}

std::size_t Table::slot_of(std::string_view wanted) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = std::hash<std::string_view>()(wanted) & mask;
  while (slots_[slot] != vacant && spelling(slots_[slot]) != wanted) slot = (slot + 1) & mask;
  return slot;
}

}  // namespace examples::tokens
