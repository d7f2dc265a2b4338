// Distinct entries, differences and edit distances. Each starts by numbering the entries in a hash table.
#include <axial/backend/host/compare.hpp>
#include <axial/backend/host/space.hpp>
#include <numeric>

#include "key_table.hpp"
#include "pieces.hpp"
#include "radix_sort.hpp"
#include "simd/rank.hpp"

namespace axial::detail::kernels::cpu {
namespace {

std::int64_t length_of(const Sequences& sequences, std::int64_t sequence) {
  return std::max<std::int64_t>(sequences.lengths.data()[sequence], 0);
}

double padded_count(const Sequences& sequences) {
  return static_cast<double>(sequences.count()) * static_cast<double>(sequences.size);
}

/// The keys of the entries from `begin` up to `end` of a sequence, in `room` unless the elements are their own keys.
const std::int64_t* keys_of(const Sequences& sequences, std::int64_t sequence, std::int64_t begin, std::int64_t end,
                            Scratch<std::int64_t>& room) {
  const void* const elements = sequences.entry(sequence, begin);
  if (sequences.type == Type::i64) return static_cast<const std::int64_t*>(elements);
  const std::int64_t count = (end - begin) * sequences.width;
  rank_loops<std::int64_t>().load_keys(room.reserve(count), elements, sequences.type, count, false);
  return room.data();
}

/// Calls `visit(first, keys, count)` for batches of single elements, whose keys stay in the first cache.
template <class Visit>
void for_each_batch(const Sequences& sequences, std::int64_t sequence, std::int64_t begin, std::int64_t end,
                    Scratch<std::int64_t>& room, Visit visit) {
  constexpr std::int64_t batch = 1024;
  for (std::int64_t first = begin; first < end; first += batch) {
    const std::int64_t count = std::min(batch, end - first);
    visit(first, keys_of(sequences, sequence, first, first + count, room), count);
  }
}

/// Calls `visit(position, key)` for single elements that are to be looked up in `table`.
template <class Visit>
void for_each_key(const Sequences& sequences, std::int64_t sequence, std::int64_t begin, std::int64_t end,
                  const KeyTable& table, Scratch<std::int64_t>& room, Visit visit) {
  for_each_batch(sequences, sequence, begin, end, room,
                 [&](std::int64_t first, const std::int64_t* keys, std::int64_t count) {
                   const std::int64_t ahead = table.is_large() ? 24 : count;
                   for (std::int64_t i = 0; i < count; ++i) {
                     if (i + ahead < count) table.prefetch(keys[i + ahead]);
                     visit(first + i, keys[i]);
                   }
                 });
}

/// Numbers the distinct entries of one sequence after another, and keeps the memory for that.
class Numberer {
 public:
  Numberer(const Sequences& sequences, bool sorts) : sequences_(sequences), sorts_(sorts) {}

  /// Writes the number of each entry, and returns how many numbers there are.
  std::int64_t operator()(std::int64_t sequence, std::int64_t* numbers) {
    const std::int64_t length = length_of(sequences_, sequence);
    if (length == 0) return 0;
    count_ = 0;
    distinct_.reserve(length);
    if (sequences_.width != 1)
      number_entries(sequence, length, numbers);
    else if (!number_close_elements(sequence, length, numbers))
      number_elements(sequence, length, numbers);
    if (!sorts_) return count_;
    const Keyed<std::int64_t>* const in_order = sorted(sequence, length);
    std::int64_t* const ranks = by_value_.reserve(count_);
    for (std::int64_t i = 0; i < count_; ++i) ranks[in_order[i].position] = i;
    for_each_range(length, 4 * static_cast<double>(length), [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t i = begin; i < end; ++i) numbers[i] = ranks[numbers[i]];
    });
    return count_;
  }

 private:
  /// Keys within a small range are their own places in a table. Returns false for others.
  bool number_close_elements(std::int64_t sequence, std::int64_t length, std::int64_t* numbers) {
    const auto widest = static_cast<std::uint64_t>(2 * length + 64);
    std::int64_t least = INT64_MAX;
    std::int64_t most = INT64_MIN;
    const auto range = [&] { return static_cast<std::uint64_t>(most) - static_cast<std::uint64_t>(least); };
    for_each_batch(sequences_, sequence, 0, length, keys_,
                   [&](std::int64_t first, const std::int64_t* keys, std::int64_t count) {
                     if (first > 0 && range() > widest) return;
                     std::int64_t low = least;
                     std::int64_t high = most;
                     for (std::int64_t i = 0; i < count; ++i) {
                       low = std::min(low, keys[i]);
                       high = std::max(high, keys[i]);
                     }
                     least = low;
                     most = high;
                   });
    if (range() > widest) return false;
    std::int64_t* const table = by_value_.reserve(most - least + 1);
    std::fill_n(table, most - least + 1, INT64_MAX);
    for_each_batch(sequences_, sequence, 0, length, keys_,
                   [&](std::int64_t first, const std::int64_t* keys, std::int64_t count) {
                     const std::int64_t origin = least;
                     std::int64_t next = count_;
                     for (std::int64_t i = 0; i < count; ++i) {
                       std::int64_t& slot = table[keys[i] - origin];
                       const std::int64_t number = std::min(slot, next);
                       numbers[first + i] = slot = number;
                       next += number == next ? 1 : 0;
                     }
                     count_ = next;
                   });
    for (std::int64_t i = 0, found = 0; sorts_ && found < count_; ++i) {
      distinct_[found] = {least + i, table[i]};
      found += table[i] != INT64_MAX ? 1 : 0;
    }
    return true;
  }

  void number_elements(std::int64_t sequence, std::int64_t length, std::int64_t* numbers) {
    table_.reset(length);
    for_each_key(sequences_, sequence, 0, length, table_, keys_, [&, numbers](std::int64_t i, std::int64_t key) {
      const std::int64_t next = table_.size();
      numbers[i] = table_.add(key);
      if (sorts_ && table_.size() > next) distinct_[next] = {key, next};
    });
    count_ = table_.size();
  }

  void number_entries(std::int64_t sequence, std::int64_t length, std::int64_t* numbers) {
    const std::int64_t* const keys = keys_of(sequences_, sequence, 0, length, keys_);
    const auto entry = [&](std::int64_t i) { return keys + i * sequences_.width; };
    const auto mixed = [](std::uint64_t sum, std::int64_t key) {
      return KeyTable::hash(sum + static_cast<std::uint64_t>(key));
    };
    table_.reset(length);
    for (std::int64_t i = 0; i < length; ++i) {
      const auto hash = static_cast<std::int64_t>(std::accumulate(entry(i), entry(i + 1), std::uint64_t{0}, mixed));
      numbers[i] = table_.add(
          hash, [&](std::int64_t number) { return std::equal(entry(i), entry(i + 1), entry(distinct_[number].key)); });
      if (numbers[i] == count_) distinct_[count_++] = {i, numbers[i]};
    }
  }

  const Keyed<std::int64_t>* sorted(std::int64_t sequence, std::int64_t length) {
    Keyed<std::int64_t>* const distinct = distinct_.data();
    const auto by_key = [](const auto& a, const auto& b) { return a.key < b.key; };
    if (sequences_.width != 1) {
      const std::int64_t* const keys = keys_of(sequences_, sequence, 0, length, keys_);
      const auto entry = [&](std::int64_t i) { return keys + i * sequences_.width; };
      std::sort(distinct, distinct + count_, [&](const auto& a, const auto& b) {
        return std::lexicographical_compare(entry(a.key), entry(a.key + 1), entry(b.key), entry(b.key + 1));
      });
    } else if (count_ <= 64) {
      std::sort(distinct, distinct + count_, by_key);
    } else if (!std::is_sorted(distinct, distinct + count_, by_key)) {
      return sort_by_key(distinct, spare_.reserve(count_), count_);
    }
    return distinct;
  }

  const Sequences& sequences_;
  bool sorts_;
  KeyTable table_;
  Scratch<std::int64_t> keys_;
  Scratch<std::int64_t> by_value_;
  /// The number of distinct entries. With its number, each has its key, or if it is longer, its first position.
  std::int64_t count_ = 0;
  Scratch<Keyed<std::int64_t>> distinct_;
  Scratch<Keyed<std::int64_t>> spare_;
};

/// The keys of one sequence, to ask for others. A few are compared one by one, which is faster than a hash.
class KeySet {
 public:
  void fill(const Sequences& sequences, std::int64_t sequence) {
    count_ = length_of(sequences, sequence);
    if (count_ > most_compared) {
      table_.reset(count_);
      for_each_key(sequences, sequence, 0, count_, table_, room_,
                   [&](std::int64_t /*i*/, std::int64_t key) { table_.add(key); });
    } else if (count_ > 0) {
      few_ = keys_of(sequences, sequence, 0, count_, room_);
    }
  }

  /// Sets the flags of the keys that it lacks, and clears the others.
  void flag_absent(bool* flags, const std::int64_t* keys, std::int64_t count) const {
    if (count_ <= most_compared) {
      const std::int64_t* const few = few_;
      for (std::int64_t i = 0, size = count_; i < count; ++i) {
        bool is_absent = true;
        for (std::int64_t other = 0; other < size; ++other) is_absent &= keys[i] != few[other];
        flags[i] = is_absent;
      }
      return;
    }
    const std::int64_t ahead = table_.is_large() ? 24 : count;
    for (std::int64_t i = 0; i < count; ++i) {
      if (i + ahead < count) table_.prefetch(keys[i + ahead]);
      flags[i] = table_.find(keys[i]) < 0;
    }
  }

 private:
  static constexpr std::int64_t most_compared = 8;

  std::int64_t count_ = 0;
  const std::int64_t* few_ = nullptr;
  KeyTable table_;
  Scratch<std::int64_t> room_;
};

/// Myers's algorithm: a word holds the differences between 64 neighbours in a column of the table of distances.
class EditDistance {
 public:
  std::int64_t operator()(const Sequences& a, const Sequences& b, std::int64_t sequence) {
    const std::int64_t rows = length_of(a, sequence);
    const std::int64_t columns = length_of(b, sequence);
    if (rows == 0 || columns == 0) return rows + columns;
    std::int64_t* const numbers = numbers_.reserve(rows + columns);
    table_.reset(rows);
    for_each_key(a, sequence, 0, rows, table_, keys_,
                 [&](std::int64_t i, std::int64_t key) { numbers[i] = table_.add(key) + 1; });
    for_each_key(b, sequence, 0, columns, table_, keys_,
                 [&](std::int64_t i, std::int64_t key) { numbers[rows + i] = table_.find(key) + 1; });
    // For each number, the rows of the present band that have it. No row has 0.
    std::uint64_t* const matches = matches_.reserve(table_.size() + 1);
    std::fill_n(matches, table_.size() + 1, 0);
    // How the distance changes from column to column along the last row so far.
    Step* const steps = steps_.reserve(columns);
    std::fill_n(steps, columns, Step{1, 0});
    for (std::int64_t first = 0; first < rows; first += 64) {
      const std::int64_t height = std::min<std::int64_t>(64, rows - first);
      for (std::int64_t i = 0; i < height; ++i) matches[numbers[first + i]] |= std::uint64_t{1} << i;
      cross_band(matches, numbers + rows, steps, columns, height - 1);
      for (std::int64_t i = 0; i < height; ++i) matches[numbers[first + i]] = 0;
    }
    std::int64_t distance = rows;
    for (std::int64_t i = 0; i < columns; ++i) distance += steps[i].rises - steps[i].falls;
    return distance;
  }

 private:
  struct Step {
    std::uint8_t rises;
    std::uint8_t falls;
  };

  static void cross_band(const std::uint64_t* matches, const std::int64_t* numbers, Step* steps, std::int64_t columns,
                         std::int64_t last_row) {
    std::uint64_t rises_down = ~std::uint64_t{0};
    std::uint64_t falls_down = 0;
    for (std::int64_t i = 0; i < columns; ++i) {
      const Step above = steps[i];
      const std::uint64_t match = matches[numbers[i]];
      const std::uint64_t start = match | above.falls;
      const std::uint64_t keeps_across = (((start & rises_down) + rises_down) ^ rises_down) | start;
      const std::uint64_t keeps_down = match | falls_down;
      const std::uint64_t rises = falls_down | ~(keeps_across | rises_down);
      const std::uint64_t falls = rises_down & keeps_across;
      steps[i] = {static_cast<std::uint8_t>((rises >> last_row) & 1),
                  static_cast<std::uint8_t>((falls >> last_row) & 1)};
      const std::uint64_t rises_above = rises << 1 | above.rises;
      rises_down = falls << 1 | above.falls | ~(keeps_down | rises_above);
      falls_down = rises_above & keeps_down;
    }
  }

  KeyTable table_;
  Scratch<std::int64_t> keys_;
  Scratch<std::int64_t> numbers_;
  Scratch<std::uint64_t> matches_;
  Scratch<Step> steps_;
};

}  // namespace

Distinct find_distinct(const Sequences& sequences, bool sorts) {
  std::vector<std::int64_t> counts(sequences.lengths.size());
  for (std::int64_t i = 0; i < sequences.count(); ++i) counts.data()[i] = length_of(sequences, i);
  Distinct result;
  result.inverse = PickTable(counts, sequences.size);
  const double cost = 8 * padded_count(sequences);
  for_each_range(sequences.count(), cost * static_cast<double>(sequences.width),
                 [&](std::int64_t begin, std::int64_t end) {
                   Numberer number(sequences, sorts);
                   for (std::int64_t i = begin; i < end; ++i) counts.data()[i] = number(i, result.inverse.row(i));
                 });
  result.first = PickTable(counts);
  result.counts = PickTable(std::move(counts));
  for_each_range(sequences.count(), cost, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t sequence = begin; sequence < end; ++sequence) {
      const std::int64_t* const numbers = result.inverse.row(sequence);
      std::int64_t* const first = result.first.row(sequence);
      std::int64_t* const found = result.counts.row(sequence);
      std::fill_n(found, result.counts.counts().data()[sequence], 0);
      for (std::int64_t i = length_of(sequences, sequence) - 1; i >= 0; --i) {
        const std::int64_t number = numbers[i];
        first[number] = i;
        ++found[number];
      }
    }
  });
  return result;
}

Selection select_absent(const Sequences& sequences, const Sequences& removed, bool collapses) {
  Allocation memory = Backend<Host>::allocate("list_diff", sequences.count() * sequences.size, sizeof(bool));
  const auto flag = [&](const Piece& piece, const KeySet& set, Scratch<std::int64_t>& room) {
    bool* const row = static_cast<bool*>(memory.data) + piece.sequence * sequences.size;
    std::int64_t last = piece.begin > 0 ? *keys_of(sequences, piece.sequence, piece.begin - 1, piece.begin, room) : 0;
    for_each_batch(sequences, piece.sequence, piece.begin, piece.end, room,
                   [&](std::int64_t first, const std::int64_t* keys, std::int64_t count) {
                     bool* const flags = row + first;
                     set.flag_absent(flags, keys, count);
                     if (!collapses) return;
                     flags[0] &= first == 0 || keys[0] != last;
                     for (std::int64_t i = 1; i < count; ++i) flags[i] &= keys[i] != keys[i - 1];
                     last = keys[count - 1];
                   });
  };
  if (removed.count() == 1) {
    KeySet set;
    set.fill(removed, 0);
    for_each_piece(sequences.lengths, sequences.size, piece_size, 8, [&](const Piece& piece) {
      Scratch<std::int64_t> room;
      flag(piece, set, room);
    });
  } else {
    const double cost = 8 * (padded_count(sequences) + padded_count(removed));
    for_each_range(sequences.count(), cost, [&](std::int64_t begin, std::int64_t end) {
      KeySet set;
      Scratch<std::int64_t> room;
      for (std::int64_t i = begin; i < end; ++i) {
        set.fill(removed, i);
        flag({i, i, 0, length_of(sequences, i)}, set, room);
      }
    });
  }
  return Selection({std::move(memory.storage), memory.data, Type::boolean, sequences.lengths, sequences.size, 1});
}

void edit_distances(const Sequences& a, const Sequences& b, std::int64_t* distances) {
  const double cost = 16 * (padded_count(a) + padded_count(b) * static_cast<double>(divide_up(a.size, 64)));
  for_each_range(a.count(), cost, [&](std::int64_t begin, std::int64_t end) {
    EditDistance distance;
    for (std::int64_t i = begin; i < end; ++i) distances[i] = distance(a, b, i);
  });
}

}  // namespace axial::detail::kernels::cpu
