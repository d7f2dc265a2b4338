// Picks by a pattern or by flags: copying their entries, or listing their positions.
#include <axial/backend/host/picks.hpp>

#include "entries.hpp"
#include "memory.hpp"
#include "pieces.hpp"

namespace axial::detail::kernels::cpu {
namespace {

/// The picks `first`, `first + step` and so on.
struct Run {
  std::int64_t first;
  std::int64_t step;
  std::int64_t count;
};

std::int64_t phase_of(std::int64_t value, std::int64_t period) {
  // Most values are within a period of the sequence, and a division is slow.
  if (value >= period) value -= period;
  if (value >= period || value < -period) value %= period;
  return value < 0 ? value + period : value;
}

/// The run that starts at `position` of the sequence, which may lie before or after it.
[[gnu::always_inline]] inline Run run_at(Pattern::Kind kind, std::int64_t length, std::int64_t position) {
  if (kind == Pattern::reversed) return {length - 1 - position, -1, length - position};
  if (length == 1) return {0, 0, INT64_MAX};
  if (kind == Pattern::clamped) {
    if (position < 0) return {0, 0, -position};
    return position < length ? Run{position, 1, length - position} : Run{length - 1, 0, INT64_MAX};
  }
  const std::int64_t period = kind == Pattern::circular ? length : 2 * (length - 1);
  const std::int64_t phase = phase_of(position, period);
  return phase < length ? Run{phase, 1, length - phase} : Run{period - phase, -1, period - phase};
}

/// Calls `visit(place, run)` for the runs that make up the picks of a sequence from `begin` up to `end`.
template <class Visit>
void for_each_run(const Pattern& picks, std::int64_t sequence, std::int64_t begin, std::int64_t end, Visit visit) {
  const Pattern::Kind kind = picks.kind;
  const std::int64_t before = picks.before;
  const std::int64_t length = picks.lengths.data()[sequence];
  for (std::int64_t place = begin; place < end;) {
    Run run = run_at(kind, length, place - before);
    run.count = std::min(run.count, end - place);
    visit(place, run);
    place += run.count;
  }
}

/// Calls `visit(place, position)` for the entries of a piece of a sequence, up to its last pick. A later call for the
/// same place replaces an entry that is no pick, which saves a branch that no processor could predict.
template <class Visit>
void for_each_candidate(const Selection& picks, std::int64_t sequence, std::int64_t piece, Visit visit) {
  const auto* flags = static_cast<const std::uint8_t*>(picks.flags.data) + sequence * picks.flags.size;
  std::int64_t place = 0;
  std::int64_t end = picks.counts.data()[sequence];
  if (!picks.starts.empty()) {
    const std::int64_t pieces = divide_up(picks.flags.size, piece_size);
    place = picks.starts.data()[sequence * pieces + piece];
    if (piece + 1 < pieces) end = picks.starts.data()[sequence * pieces + piece + 1];
  }
  for (std::int64_t position = piece * piece_size; place < end; ++position) {
    visit(place, position);
    place += flags[position] != 0 ? 1 : 0;
  }
}

/// A call as lines of entries, each of which is the adjacent elements of the last axes. Sizes are in bytes.
struct Entries {
  explicit Entries(const Pick& call) : outer(all_axes(call.domain) & ~axis_bit(call.axis)) {
    const Domain& domain = call.domain;
    const Axes fixed = call.over | parents_of(domain, all_axes(domain));
    std::int64_t width = 1;
    int axis = domain.rank - 1;
    for (; axis > call.axis && (fixed & axis_bit(axis)) == 0 && !domain.axes[axis].lengths; --axis) {
      if (call.in.strides[axis] != width && domain.axes[axis].size != 1) break;
      width *= domain.axes[axis].size;
      outer &= ~axis_bit(axis);
    }
    for (; axis > call.axis; --axis) are_whole &= (call.over & axis_bit(axis)) != 0;
    const std::int64_t size = size_of(call.in.type);
    bytes = width * size;
    out_step = call.out.strides[call.axis] * size;
    in_step = call.in.strides[call.axis] * size;
  }

  /// The axes along which the lines lie.
  Axes outer;
  /// False if the elements that share a pick are strided or ragged.
  bool are_whole = true;
  std::int64_t bytes;
  std::int64_t out_step;
  std::int64_t in_step;
};

/// Calls `visit(out, in, sequence, piece)` for each of the `pieces` of each line.
template <class Visit>
void for_each_line(const Pick& call, Axes outer, std::int64_t pieces, double cost, const Visit& visit) {
  const Domain& domain = call.domain;
  std::int64_t numbers[max_joint_rank] = {};
  std::int64_t sequences = 1;
  for (int axis = domain.rank - 1; axis >= 0; --axis) {
    if ((call.over & axis_bit(axis)) != 0) numbers[axis] = std::exchange(sequences, sequences * domain.axes[axis].size);
  }
  const Nest nest(domain, outer, {call.out.strides, call.in.strides, numbers});
  const std::int64_t size = size_of(call.in.type);
  const auto visit_window = [&](const Window& window, std::int64_t first, std::int64_t last) {
    const std::int64_t out_stride = nest.column_stride(0) * size;
    const std::int64_t in_stride = nest.column_stride(1) * size;
    const std::int64_t number_stride = nest.column_stride(2);
    Cursor cursor = nest.start();
    nest.for_each_run(cursor, window, [&](std::int64_t count) {
      auto* const out = static_cast<std::byte*>(call.out.data) + cursor.offsets[0] * size;
      const auto* const in = static_cast<const std::byte*>(call.in.data) + cursor.offsets[1] * size;
      const std::int64_t number = cursor.offsets[2];
      for (std::int64_t piece = first; piece < last; ++piece) {
        for (std::int64_t i = 0; i < count; ++i)
          visit(out + i * out_stride, in + i * in_stride, number + i * number_stride, piece);
      }
    });
  };
  if (static_cast<double>(pieces) > volume(domain, outer))
    for_each_range(pieces, cost, [&](std::int64_t first, std::int64_t last) { visit_window({}, first, last); });
  else
    parallel(nest, cost, 0, [&](const Window& window) { visit_window(window, 0, pieces); });
}

template <class Copier>
[[gnu::always_inline]] inline void copy_run(Copier copy, std::byte* out, std::int64_t out_step, const std::byte* in,
                                            std::int64_t in_step, std::int64_t count) {
  if (out_step == copy.bytes && in_step == copy.bytes) return copy_bytes(out, in, count * copy.bytes);
  if constexpr (!std::is_same_v<Copier, BytesCopier>) {
    if (out_step == copy.bytes && in_step == -copy.bytes && count >= 8) {
#pragma omp simd
      for (std::int64_t i = 0; i < count; ++i) copy(out + i * Copier::bytes, in - i * Copier::bytes);
      return;
    }
  }
  for (std::int64_t i = 0; i < count; ++i) copy(out + i * out_step, in + i * in_step);
}

/// Whether so many lines share the picks of one sequence that listing them costs next to nothing.
bool are_shared(const Pick& call, const Entries& entries) {
  return volume(call.domain, entries.outer & ~call.over) >= 16;
}

}  // namespace

bool run(const Pick& call, const Pattern& picks) {
  const double elements = volume(call.domain, all_axes(call.domain));
  if (elements == 0) return true;
  const Entries entries(call);
  const std::int64_t size = call.domain.axes[call.axis].size;
  const bool is_short = size <= 16 && entries.bytes == size_of(call.in.type);
  if (!entries.are_whole || (is_short && are_shared(call, entries))) return false;
  // Where the entries of several sequences take turns, short pieces keep their cache lines for the next sequence.
  const std::int64_t step = entries.out_step > entries.bytes ? 16 : divide_up(4 * piece_size, entries.bytes);
  with_copier(entries.bytes, [&](auto copy) {
    for_each_line(call, entries.outer, divide_up(size, step), elements,
                  [&picks, copy, step, out_step = entries.out_step, in_step = entries.in_step](
                      std::byte* out, const std::byte* in, std::int64_t sequence, std::int64_t piece) {
                    const std::int64_t end = std::min((piece + 1) * step, picks.counts.data()[sequence]);
                    for_each_run(picks, sequence, piece * step, end, [=](std::int64_t place, const Run& run) {
                      copy_run(copy, out + place * out_step, out_step, in + run.first * in_step, run.step * in_step,
                               run.count);
                    });
                  });
  });
  return true;
}

bool run(const Pick& call, const Selection& picks) {
  if (volume(call.domain, all_axes(call.domain)) == 0) return true;
  const Entries entries(call);
  // Copying a long entry that is no pick costs more than listing those that are.
  if (!entries.are_whole || entries.bytes > 32 || are_shared(call, entries)) return false;
  const double cost = 4 * volume(call.domain, entries.outer) * static_cast<double>(picks.flags.size);
  with_copier(entries.bytes, [&](auto copy) {
    for_each_line(call, entries.outer, divide_up(picks.flags.size, piece_size), cost,
                  [&picks, copy, out_step = entries.out_step, in_step = entries.in_step](
                      std::byte* out, const std::byte* in, std::int64_t sequence, std::int64_t piece) {
                    for_each_candidate(picks, sequence, piece, [=](std::int64_t place, std::int64_t position) {
                      copy(out + place * out_step, in + position * in_step);
                    });
                  });
  });
  return true;
}

PickTable list_picks(const Pattern& picks, std::int64_t row_size) {
  PickTable table(picks.counts, row_size);
  for_each_piece(picks.counts, table.row_size(), piece_size, 2, [&](const Piece& piece) {
    std::int64_t* const row = table.row(piece.sequence);
    for_each_run(picks, piece.sequence, piece.begin, piece.end, [row](std::int64_t place, const Run run) {
      for (std::int64_t i = 0; i < run.count; ++i) row[place + i] = run.first + i * run.step;
    });
  });
  return table;
}

PickTable list_picks(const Selection& picks, std::int64_t row_size) {
  PickTable table(picks.counts, row_size);
  for_each_piece(picks.flags.lengths, picks.flags.size, piece_size, 4, [&](const Piece& piece) {
    for_each_candidate(
        picks, piece.sequence, piece.begin / piece_size,
        [row = table.row(piece.sequence)](std::int64_t place, std::int64_t position) { row[place] = position; });
  });
  return table;
}

}  // namespace axial::detail::kernels::cpu

namespace axial::detail {

Selection::Selection(Sequences given) : flags(std::move(given)), counts(flags.lengths.size()) {
  using kernels::cpu::piece_size;
  const std::int64_t pieces = kernels::divide_up(flags.size, piece_size);
  if (pieces > 1) starts.resize(static_cast<std::size_t>(flags.count() * pieces));
  std::int64_t* const found = pieces > 1 ? starts.data() : counts.data();
  kernels::cpu::for_each_piece(flags.lengths, flags.size, piece_size, 0.5, [&](const kernels::cpu::Piece& piece) {
    const auto* own = static_cast<const std::uint8_t*>(flags.data) + piece.sequence * flags.size;
    std::int64_t position = piece.begin;
    std::int64_t count = 0;
    // A byte holds the count of a block, so each lane of a vector takes one flag.
    for (constexpr std::int64_t block = 128; position + block <= piece.end; position += block) {
      std::uint8_t in_block = 0;
#pragma omp simd reduction(+ : in_block)
      for (std::int64_t i = 0; i < block; ++i)
        in_block = static_cast<std::uint8_t>(in_block + (own[position + i] != 0));
      count += in_block;
    }
    for (; position < piece.end; ++position) count += own[position] != 0 ? 1 : 0;
    found[piece.number] = count;
  });
  for (std::size_t i = 0; i < starts.size(); ++i) {
    std::int64_t& count = counts[i / static_cast<std::size_t>(pieces)];
    count += std::exchange(starts[i], count);
  }
}

}  // namespace axial::detail
