// Picks by a pattern or by flags: copying their entries, or listing their positions.
#include <axial/backend/host/picks.hpp>

#include "entries.hpp"
#include "lines.hpp"
#include "memory.hpp"
#include "padding.hpp"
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

/// Calls `visit(place, run)` for the runs that make up the picks from `begin` up to `end` of a sequence.
template <class Visit>
[[gnu::always_inline]] inline void for_each_run(const Pattern picks, std::int64_t length, std::int64_t begin,
                                                std::int64_t end, Visit visit) {
  for (std::int64_t place = begin; place < end;) {
    Run run = run_at(picks.kind, length, place - picks.before);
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

/// A call as lines of entries, each of which is the adjacent elements of the last axes. Steps are in bytes.
struct Entries {
  /// The strides `sequences` give the number of the sequence whose picks a position takes.
  Entries(const Pick& given, const std::int64_t* sequences) : call(given), numbers(sequences) {
    Domain& domain = call.domain;
    const bool picks_differ =
        std::any_of(numbers, numbers + domain.rank, [](std::int64_t stride) { return stride != 0; });
    if (!picks_differ && is_padding_cheap(domain, call.out.strides)) domain = with_padding(domain);
    const Axes parents = parents_of(domain, all_axes(domain));
    outer = all_axes(domain) & ~axis_bit(call.axis);
    std::int64_t width = 1;
    int axis = domain.rank - 1;
    for (; axis > call.axis && numbers[axis] == 0 && (parents & axis_bit(axis)) == 0 && !domain.axes[axis].lengths;
         --axis) {
      if (call.in.strides[axis] != width && domain.axes[axis].size != 1) break;
      width *= domain.axes[axis].size;
      outer &= ~axis_bit(axis);
    }
    for (; axis > call.axis; --axis) are_whole &= numbers[axis] != 0;
    const std::int64_t size = size_of(call.in.type);
    bytes = width * size;
    out_step = call.out.strides[call.axis] * size;
    in_step = call.in.strides[call.axis] * size;
  }

  /// Copies the entries by way of a table of the picks.
  void gather(const PickTable& table) const {
    Gather lookup{};
    lookup.domain = call.domain;
    lookup.limit = no_limit;
    lookup.direct = call.out;
    lookup.indexed = call.in;
    lookup.id_stride = std::exchange(lookup.indexed.strides[call.axis], 0);
    lookup.ids = {table.row(0), Type::i64, {}};
    for (int axis = 0; axis < call.domain.rank; ++axis) lookup.ids.strides[axis] = numbers[axis] * table.row_size();
    lookup.ids.strides[call.axis] = 1;
    run(lookup);
  }

  Pick call;
  const std::int64_t* numbers;
  /// The axes along which the lines lie.
  Axes outer;
  /// False if the elements that share a pick are strided or ragged.
  bool are_whole = true;
  std::int64_t bytes;
  std::int64_t out_step;
  std::int64_t in_step;
};

/// Neighbouring lines of one sequence, and their steps from entry to entry. All is in bytes.
struct Strip {
  std::byte* out;
  const std::byte* in;
  std::int64_t out_stride;
  std::int64_t in_stride;
  std::int64_t count;
  std::int64_t out_step;
  std::int64_t in_step;
};

/// Calls `visit(strip, sequence, piece)` for each of the `pieces` of all lines.
template <class Visit>
void for_each_strip(const Entries& entries, std::int64_t pieces, double cost, const Visit& visit) {
  const Pick& call = entries.call;
  const Nest nest(call.domain, entries.outer, {call.out.strides, call.in.strides, entries.numbers});
  const std::int64_t size = size_of(call.in.type);
  const Strip first{static_cast<std::byte*>(call.out.data),
                    static_cast<const std::byte*>(call.in.data),
                    nest.column_stride(0) * size,
                    nest.column_stride(1) * size,
                    0,
                    entries.out_step,
                    entries.in_step};
  const auto visit_piece = [&](const Window& window, std::int64_t piece) {
    for_each_row(
        nest, window,
        [first, size, piece, visit](std::int64_t out, std::int64_t in, std::int64_t sequence, std::int64_t count) {
          Strip strip = first;
          strip.out += out * size;
          strip.in += in * size;
          strip.count = count;
          visit(strip, sequence, piece);
        });
  };
  if (static_cast<double>(pieces) > volume(call.domain, entries.outer))
    return parallel_for(threads_for(cost), pieces, [&](std::int64_t piece) { visit_piece({}, piece); });
  parallel(nest, cost, 0, [&](const Window& window) {
    for (std::int64_t piece = 0; piece < pieces; ++piece) visit_piece(window, piece);
  });
}

/// `in` is the last of `count` adjacent words.
template <class Copier>
void reverse_words(Copier copy, std::byte* out, const std::byte* in, std::int64_t count) {
  // A processor is slow to notice a walk backwards, so the start of the line is asked for at once.
  for (std::int64_t at = std::min<std::int64_t>(count * copy.bytes, 2048) - copy.bytes; at > 0; at -= 64)
    __builtin_prefetch(in - at);
#pragma omp simd
  for (std::int64_t i = 0; i < count; ++i) copy(out + i * copy.bytes, in - i * copy.bytes);
}

/// Copies `run` to `place` in each line.
template <class Copier>
[[gnu::always_inline]] inline void copy_run(Copier copy, const Strip lines, std::int64_t place, const Run run) {
  std::byte* const out = lines.out + place * lines.out_step;
  const std::byte* const in = lines.in + run.first * lines.in_step;
  const std::int64_t in_step = run.step * lines.in_step;
  const bool is_dense = lines.out_step == copy.bytes;
  if (is_dense && in_step == copy.bytes) {
    for (std::int64_t r = 0; r < lines.count; ++r)
      copy_bytes(out + r * lines.out_stride, in + r * lines.in_stride, run.count * copy.bytes);
  } else if (run.count < 16 && lines.count > run.count) {
    for (std::int64_t i = 0; i < run.count; ++i) {
#pragma GCC unroll 4
      for (std::int64_t r = 0; r < lines.count; ++r)
        copy(out + r * lines.out_stride + i * lines.out_step, in + r * lines.in_stride + i * in_step);
    }
  } else if (!std::is_same_v<Copier, BytesCopier> && is_dense && in_step == -copy.bytes && run.count >= 16) {
    for (std::int64_t r = 0; r < lines.count; ++r)
      reverse_words(copy, out + r * lines.out_stride, in + r * lines.in_stride, run.count);
  } else {
    for (std::int64_t r = 0; r < lines.count; ++r) {
      for (std::int64_t i = 0; i < run.count; ++i)
        copy(out + r * lines.out_stride + i * lines.out_step, in + r * lines.in_stride + i * in_step);
    }
  }
}

}  // namespace

void run(const Pick& call, const Pattern& picks, const Extent& from) {
  const double elements = volume(call.domain, all_axes(call.domain));
  if (elements == 0 || from.size == 0) return;
  std::int64_t numbers[max_joint_rank] = {};
  number_sequences(call.domain, from, numbers);
  const Entries entries(call, numbers);
  const std::int64_t size = call.domain.axes[call.axis].size;
  const std::int64_t* const lengths = from.lengths ? from.lengths : &from.size;
  if (!entries.are_whole) {
    std::vector<std::int64_t> counts(1);
    for (int i = 0; from.lengths && i < from.parent_count; ++i)
      counts.resize(counts.size() * static_cast<std::size_t>(call.domain.axes[from.parents[i]].size));
    for (std::size_t i = 0; i < counts.size(); ++i) counts[i] = lengths[i] > 0 ? picks.count(lengths[i]) : 0;
    return entries.gather(list_picks(picks, lengths, std::move(counts), size));
  }
  // Where the entries of several sequences take turns, short pieces keep their cache lines for the next sequence.
  const std::int64_t step = entries.out_step > entries.bytes ? 16 : divide_up(4 * piece_size, entries.bytes);
  // Each run is found once for as many lines as stay in the first cache.
  const std::int64_t together = divide_up(4096, std::min(size, step) * entries.bytes);
  with_copier(entries.bytes, [&](auto copy) {
    for_each_strip(entries, divide_up(size, step), elements,
                   [=](Strip lines, std::int64_t sequence, std::int64_t piece) {
                     const std::int64_t length = lengths[sequence];
                     const std::int64_t end = std::min((piece + 1) * step, picks.count(length));
                     for (std::int64_t left = lines.count;; left -= together) {
                       lines.count = std::min(left, together);
                       for_each_run(picks, length, piece * step, end,
                                    [=](std::int64_t place, const Run& run) { copy_run(copy, lines, place, run); });
                       if (left <= together) break;
                       lines.out += together * lines.out_stride;
                       lines.in += together * lines.in_stride;
                     }
                   });
  });
}

void run(const Pick& call, const Selection& picks, Axes over) {
  const Domain& domain = call.domain;
  if (volume(domain, all_axes(domain)) == 0) return;
  std::int64_t numbers[max_joint_rank] = {};
  std::int64_t sequences = 1;
  for (int axis = domain.rank - 1; axis >= 0; --axis) {
    if ((over & axis_bit(axis)) != 0) numbers[axis] = std::exchange(sequences, sequences * domain.axes[axis].size);
  }
  const Entries entries(call, numbers);
  // A list costs little beside a long entry or many lines, and spares copying the entries that are no picks.
  if (!entries.are_whole || entries.bytes > 32 || volume(domain, entries.outer & ~over) >= 16)
    return entries.gather(list_picks(picks, domain.axes[call.axis].size));
  const double cost = 4 * volume(domain, entries.outer) * static_cast<double>(picks.flags.size);
  with_copier(entries.bytes, [&](auto copy) {
    for_each_strip(entries, divide_up(picks.flags.size, piece_size), cost,
                   [&picks, copy](const Strip lines, std::int64_t sequence, std::int64_t piece) {
                     for (std::int64_t r = 0; r < lines.count; ++r) {
                       std::byte* const out = lines.out + r * lines.out_stride;
                       const std::byte* const in = lines.in + r * lines.in_stride;
                       for_each_candidate(picks, sequence, piece, [=](std::int64_t place, std::int64_t position) {
                         copy(out + place * lines.out_step, in + position * lines.in_step);
                       });
                     }
                   });
  });
}

PickTable list_picks(const Pattern& picks, const std::int64_t* lengths, std::vector<std::int64_t> counts,
                     std::int64_t row_size) {
  PickTable table(std::move(counts), row_size);
  for_each_piece(table.counts(), row_size, piece_size, 2, [&](const Piece& piece) {
    std::int64_t* const row = table.row(piece.sequence);
    for_each_run(picks, lengths[piece.sequence], piece.begin, piece.end, [row](std::int64_t place, const Run run) {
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
