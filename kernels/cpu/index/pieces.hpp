// Sharing sequences out among threads, long ones in pieces.
#pragma once

#include <axial/backend/host/picks.hpp>

#include "threads.hpp"

namespace axial::detail::kernels::cpu {

/// Calls `visit(begin, end)` for ranges that cover `count` items, on as many threads as a job of `cost` deserves.
template <class Visit>
void for_each_range(std::int64_t count, double cost, const Visit& visit) {
  if (count == 0) return;
  const int threads = threads_for(cost);
  if (threads == 1) return visit(0, count);
  const std::int64_t share = divide_up(count, 4 * std::int64_t{threads});
  parallel_for(threads, divide_up(count, share),
               [&](std::int64_t part) { visit(part * share, std::min(count, (part + 1) * share)); });
}

/// The positions from `begin` up to `end` of a sequence, of which there is at least one.
struct Piece {
  std::int64_t sequence;
  /// Among the pieces of all sequences, those in the padding included.
  std::int64_t number;
  std::int64_t begin;
  std::int64_t end;
};

inline constexpr std::int64_t piece_size = 16384;

/// Calls `visit(piece)` for the pieces of `step` positions of sequences that are padded to `size`. One position has the
/// `cost`.
template <class Visit>
void for_each_piece(const std::vector<std::int64_t>& lengths, std::int64_t size, std::int64_t step, double cost,
                    const Visit& visit) {
  const std::int64_t pieces = divide_up(size, step);
  const double positions = static_cast<double>(lengths.size()) * static_cast<double>(size);
  for_each_range(static_cast<std::int64_t>(lengths.size()) * pieces, positions * cost,
                 [&](std::int64_t first, std::int64_t last) {
                   Piece piece{first / pieces, first, first % pieces * step, 0};
                   for (; piece.number < last; ++piece.number) {
                     piece.end = std::min(piece.begin + step, lengths.data()[piece.sequence]);
                     if (piece.begin < piece.end) visit(Piece(piece));
                     piece.begin += step;
                     if (piece.begin >= size) piece = {piece.sequence + 1, piece.number, 0, 0};
                   }
                 });
}

}  // namespace axial::detail::kernels::cpu
