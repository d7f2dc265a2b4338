// Distinct entries, differences and edit distances. Each starts by numbering the entries in a hash table.
#include <axial/backend/host/compare.hpp>
#include <axial/backend/host/space.hpp>
#include <numeric>

#include "key_table.hpp"
#include "keys.hpp"
#include "pieces.hpp"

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
  load_keys(room.reserve(count), elements, sequences.type, count);
  return room.data();
}

/// Calls `visit(position, key)` for single elements that are to be looked up in `table`.
template <class Visit>
void for_each_key(const Sequences& sequences, std::int64_t sequence, std::int64_t begin, std::int64_t end,
                  const KeyTable& table, Scratch<std::int64_t>& room, Visit visit) {
  constexpr std::int64_t batch = 1024;
  constexpr std::int64_t ahead = 24;
  for (std::int64_t first = begin; first < end; first += batch) {
    const std::int64_t count = std::min(batch, end - first);
    const std::int64_t* const keys = keys_of(sequences, sequence, first, first + count, room);
    if (!table.is_large()) {
      for (std::int64_t i = 0; i < count; ++i) visit(first + i, keys[i]);
      continue;
    }
    for (std::int64_t i = 0; i < std::min(ahead, count); ++i) table.prefetch(keys[i]);
    for (std::int64_t i = 0; i < count; ++i) {
      if (i + ahead < count) table.prefetch(keys[i + ahead]);
      visit(first + i, keys[i]);
    }
  }
}

/// Numbers the distinct entries of one sequence after another, and keeps the memory for that.
class Numberer {
 public:
  Numberer(const Sequences& sequences, bool sorts) : sequences_(sequences), sorts_(sorts) {}

  /// Writes the number of each entry, and returns how many numbers there are.
  std::int64_t operator()(std::int64_t sequence, std::int64_t* numbers) {
    const std::int64_t length = length_of(sequences_, sequence);
    if (length == 0) return 0;
    table_.reset(length);
    // The key of each distinct element, or the first position of each longer entry.
    Keyed<std::int64_t>* const distinct = distinct_.reserve(length);
    const Keyed<std::int64_t>* sorted = sequences_.width == 1 ? number_elements(sequence, length, numbers, distinct)
                                                              : number_entries(sequence, length, numbers, distinct);
    if (sorts_) {
      std::int64_t* const ranks = ranks_.reserve(table_.size());
      for (std::int64_t i = 0; i < table_.size(); ++i) ranks[sorted[i].position] = i;
      for_each_range(length, 4 * static_cast<double>(length), [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t i = begin; i < end; ++i) numbers[i] = ranks[numbers[i]];
      });
    }
    return table_.size();
  }

 private:
  const Keyed<std::int64_t>* number_elements(std::int64_t sequence, std::int64_t length, std::int64_t* numbers,
                                             Keyed<std::int64_t>* distinct) {
    for_each_key(sequences_, sequence, 0, length, table_, keys_,
                 [&, numbers, distinct, sorts = sorts_](std::int64_t i, std::int64_t key) {
                   const std::int64_t number = numbers[i] = table_.add(key);
                   if (sorts) distinct[number] = {key, number};
                 });
    if (!sorts_) return distinct;
    if (table_.size() > 64) return sort_by_key(distinct, spare_.reserve(table_.size()), table_.size());
    std::sort(distinct, distinct + table_.size(), [](const auto& a, const auto& b) { return a.key < b.key; });
    return distinct;
  }

  const Keyed<std::int64_t>* number_entries(std::int64_t sequence, std::int64_t length, std::int64_t* numbers,
                                            Keyed<std::int64_t>* distinct) {
    const std::int64_t* const keys = keys_of(sequences_, sequence, 0, length, keys_);
    const auto entry = [&](std::int64_t i) { return keys + i * sequences_.width; };
    for (std::int64_t i = 0; i < length; ++i) {
      const std::uint64_t hash = std::accumulate(
          entry(i), entry(i + 1), std::uint64_t{0},
          [](std::uint64_t sum, std::int64_t key) { return KeyTable::hash(sum + static_cast<std::uint64_t>(key)); });
      const std::int64_t next = table_.size();
      numbers[i] = table_.add(static_cast<std::int64_t>(hash), [&](std::int64_t number) {
        return std::equal(entry(i), entry(i + 1), entry(distinct[number].key));
      });
      if (numbers[i] == next) distinct[next] = {i, next};
    }
    if (sorts_) {
      std::sort(distinct, distinct + table_.size(), [&](const auto& a, const auto& b) {
        return std::lexicographical_compare(entry(a.key), entry(a.key + 1), entry(b.key), entry(b.key + 1));
      });
    }
    return distinct;
  }

  const Sequences& sequences_;
  bool sorts_;
  KeyTable table_;
  Scratch<std::int64_t> keys_;
  Scratch<std::int64_t> ranks_;
  Scratch<Keyed<std::int64_t>> distinct_;
  Scratch<Keyed<std::int64_t>> spare_;
};

void fill_table(KeyTable& table, const Sequences& sequences, std::int64_t sequence, Scratch<std::int64_t>& room) {
  const std::int64_t length = length_of(sequences, sequence);
  table.reset(length);
  for_each_key(sequences, sequence, 0, length, table, room,
               [&](std::int64_t /*i*/, std::int64_t key) { table.add(key); });
}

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
  const auto flag = [&](const Piece& piece, const KeyTable& table, Scratch<std::int64_t>& room) {
    bool* const flags = static_cast<bool*>(memory.data) + piece.sequence * sequences.size;
    const std::int64_t before = std::max<std::int64_t>(piece.begin - 1, 0);
    // The first entry of all differs from the complement of its own key.
    std::int64_t last = *keys_of(sequences, piece.sequence, before, before + 1, room) ^ (piece.begin == 0 ? -1 : 0);
    for_each_key(sequences, piece.sequence, piece.begin, piece.end, table, room,
                 [&table, flags, last, keeps_repeats = !collapses](std::int64_t i, std::int64_t key) mutable {
                   flags[i] = (keeps_repeats | (key != std::exchange(last, key))) & !table.contains(key);
                 });
  };
  if (removed.count() == 1) {
    KeyTable table;
    Scratch<std::int64_t> room;
    fill_table(table, removed, 0, room);
    for_each_piece(sequences.lengths, sequences.size, piece_size, 8, [&](const Piece& piece) {
      Scratch<std::int64_t> own_room;
      flag(piece, table, own_room);
    });
  } else {
    for_each_range(sequences.count(), 8 * (padded_count(sequences) + padded_count(removed)),
                   [&](std::int64_t begin, std::int64_t end) {
                     KeyTable table;
                     Scratch<std::int64_t> room;
                     for (std::int64_t i = begin; i < end; ++i) {
                       if (length_of(sequences, i) == 0) continue;
                       fill_table(table, removed, i, room);
                       flag({i, i, 0, length_of(sequences, i)}, table, room);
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
