// Sorting positions into several tables: by the part that each is given, or by axis.
#include "memory.hpp"
#include "pieces.hpp"

namespace axial::detail::kernels::cpu {
namespace {

struct BadPart {
  std::int64_t position;
  std::int64_t part;
};

/// Calls `visit(position, integer)` for each entry of a piece.
template <class Visit>
void for_each_integer(const Sequences& integers, const Piece& piece, Visit visit) {
  const auto visit_all = [&](auto zero) {
    const auto* const values = static_cast<const decltype(zero)*>(integers.data) + piece.sequence * integers.size;
    for (std::int64_t i = piece.begin, end = piece.end; i < end; ++i) visit(i, static_cast<std::int64_t>(values[i]));
  };
  with_type(integers.type, [&](auto zero) {
    if constexpr (std::is_integral_v<decltype(zero)>) visit_all(zero);
  });
}

}  // namespace

Partition partition(const Sequences& parts, std::int64_t count) {
  // Each piece has a counter for each part, and is long enough to be worth those.
  const std::int64_t step = std::max(piece_size, 8 * std::min(count, parts.size));
  const std::int64_t pieces = divide_up(parts.size, step);
  // Those of different pieces of a long sequence are in different cache lines.
  const std::int64_t pitch = pieces > 1 ? count + 8 : count;
  Partition result;
  result.tables.reserve(static_cast<std::size_t>(count));
  const Scratch<std::int64_t> counters(parts.count() * pieces * pitch);
  std::fill_n(counters.data(), parts.count() * pieces * pitch, 0);
  try {
    for_each_piece(parts.lengths, parts.size, step, 4, [&](const Piece& piece) {
      for_each_integer(parts, piece,
                       [count, own = counters.data() + piece.number * pitch](std::int64_t position, std::int64_t part) {
                         if (part < 0 || part >= count) throw BadPart{position, part};
                         ++own[part];
                       });
    });
  } catch (const BadPart& bad) {
    return {{}, bad.position, bad.part};
  }
  SmallVector<std::int64_t*> rows;
  for (std::int64_t part = 0; part < count; ++part) {
    std::vector<std::int64_t> counts(parts.lengths.size());
    std::int64_t number = 0;
    for (std::int64_t& total : counts) {
      for (std::int64_t piece = 0; piece < pieces; ++piece)
        total += std::exchange(counters[number++ * pitch + part], total);
    }
    const PickTable& table = result.tables.emplace_back(std::move(counts));
    rows.push_back(table.row(0));
    // From here on, a counter is the offset of the next pick in its table.
    for (std::int64_t i = pieces, sequence = 1; sequence < parts.count(); ++sequence) {
      for (std::int64_t piece = 0; piece < pieces; ++piece) counters[i++ * pitch + part] += sequence * table.row_size();
    }
  }
  for_each_piece(parts.lengths, parts.size, step, 4, [&](const Piece& piece) {
    for_each_integer(parts, piece,
                     [tables = rows.data(), own = counters.data() + piece.number * pitch](
                         std::int64_t position, std::int64_t part) { tables[part][own[part]++] = position; });
  });
  return result;
}

std::vector<PickTable> unravel(PickTable numbers, const std::vector<std::int64_t>& sizes) {
  if (sizes.empty()) return {};
  std::vector<PickTable> tables;
  tables.push_back(std::move(numbers));
  while (tables.size() < sizes.size()) tables.emplace_back(tables[0].counts());
  const std::int64_t count = tables[0].row_size();
  // The first table keeps the quotients, and each of the others takes a remainder.
  std::int64_t* const left = tables[0].row(0);
  for_each_piece(tables[0].counts(), count, piece_size, 4 * static_cast<double>(sizes.size() - 1),
                 [&](const Piece& piece) {
                   for (std::size_t axis = sizes.size() - 1; axis > 0; --axis) {
                     std::int64_t* const positions = tables[axis].row(0);
                     const std::int64_t size = sizes[axis];
                     // This is exact below 2^50, which no array in memory reaches, and several times as fast as a
                     // division.
                     const double inverse = 1 / static_cast<double>(size);
                     for (std::int64_t i = piece.begin, end = piece.end; i < end; ++i) {
                       const auto quotient = static_cast<std::int64_t>((static_cast<double>(left[i]) + 0.5) * inverse);
                       positions[i] = left[i] - quotient * size;
                       left[i] = quotient;
                     }
                   }
                 });
  return tables;
}

}  // namespace axial::detail::kernels::cpu
