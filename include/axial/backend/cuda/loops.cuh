// From a thread's number to its elements. Every kernel finds its operands this way, so none sees padding.
//
// All offsets have 64 bits. That is a few more integer instructions in kernels that wait for memory, and spares a
// second instantiation for large tensors.
#pragma once

#include <axial/backend/cuda/launch.cuh>
#include <boost/mp11/algorithm.hpp>
#include <utility>

namespace axial::detail::kernels::cuda {

template <int Place, class... Types>
using Pick = boost::mp11::mp_at_c<boost::mp11::mp_list<Types...>, Place>;

/// Stands for a size or a stride that is known only at run time. Kernels read every negative number so, which is safe:
/// only dense operands have static strides, and those are never negative.
inline constexpr std::int64_t at_run_time = -1;

/// The same for the stride of a dense operand, along a loop that has `inner_loops` others inside it in storage. No
/// kernel reads that number back. It makes the storage order part of the kernel's type, so that each layout has its
/// own.
constexpr std::int64_t run_time_stride(int inner_loops) { return at_run_time - 1 - inner_loops; }

/// A size or a stride for each loop.
template <std::int64_t... Values>
struct Ints {
  static constexpr std::int64_t last =
      Pick<sizeof...(Values) - 1, std::integral_constant<std::int64_t, Values>...>::value;
  static constexpr bool is_zero = ((Values == 0) && ...);
};

/// The elements of one access.
template <class T, int Width>
struct alignas(sizeof(T) * Width) Pack {
  T lanes[Width];
};

/// The lanes of an access of 16 bytes.
template <class T>
inline constexpr int widest = 16 / static_cast<int>(sizeof(T));

/// What one instruction moves. Left to itself, nvcc moves a pack lane by lane.
template <std::size_t Bytes>
using Access =
    std::conditional_t<Bytes == 16, uint4,
                       std::conditional_t<Bytes == 8, uint2, std::conditional_t<Bytes == 4, unsigned, unsigned short>>>;

/// `first` is aligned to the size of the pack.
template <int Width, class T>
AXIAL_DEVICE Pack<T, Width> load_vector(const T* first) {
  const auto word = *reinterpret_cast<const Access<sizeof(T) * Width>*>(first);
  return bit_cast<Pack<T, Width>>(word);
}

/// The same, for global memory.
template <int Width, class T>
AXIAL_DEVICE void store_vector(T* first, const Pack<T, Width>& pack) {
  const auto word = bit_cast<Access<sizeof pack>>(pack);
#ifdef __CUDA_ARCH__
  // nvcc 13 splits some stores of a `uint4` that come after a branch.
  if constexpr (sizeof pack == 16) {
    asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(__cvta_generic_to_global(first)), "r"(word.x),
                 "r"(word.y), "r"(word.z), "r"(word.w)
                 : "memory");
  } else if constexpr (sizeof pack == 8) {
    asm volatile("st.global.v2.b32 [%0], {%1, %2};" ::"l"(__cvta_generic_to_global(first)), "r"(word.x), "r"(word.y)
                 : "memory");
  } else
#endif
  {
    *reinterpret_cast<Access<sizeof pack>*>(first) = word;
  }
}

template <int Width, class T>
AXIAL_DEVICE bool is_vector(const T* first, std::int64_t stride, unsigned mask) {
  return stride == 1 && mask == (1U << Width) - 1 && reinterpret_cast<std::uintptr_t>(first) % (sizeof(T) * Width) == 0;
}

/// The lanes in `mask`, and zeros.
template <int Width, class T>
AXIAL_DEVICE Pack<T, Width> load_pack(const T* first, std::int64_t stride, unsigned mask) {
  if constexpr (Width > 1) {
    if (is_vector<Width>(first, stride, mask)) return load_vector<Width>(first);
  }
  Pack<T, Width> pack{};
  AXIAL_UNROLL
  for (int i = 0; i < Width; ++i) {
    if ((mask >> i & 1) != 0) pack.lanes[i] = first[i * stride];
  }
  return pack;
}

template <int Width, class T>
AXIAL_DEVICE void store_pack(T* first, std::int64_t stride, unsigned mask, const Pack<T, Width>& pack) {
  if constexpr (Width > 1) {
    if (is_vector<Width>(first, stride, mask)) return store_vector(first, pack);
  }
  AXIAL_UNROLL
  for (int i = 0; i < Width; ++i) {
    if ((mask >> i & 1) != 0) first[i * stride] = pack.lanes[i];
  }
}

AXIAL_DEVICE std::int64_t quotient(std::int64_t number, const Divisor& divisor) {
  return static_cast<std::int64_t>(__umul64hi(2 * static_cast<std::uint64_t>(number), divisor.multiplier) >>
                                   divisor.shift);
}

/// Where a thread stands: an offset on each track, and the position on the last loop that moved it.
template <int TrackCount>
struct Cursor {
  std::int64_t offsets[TrackCount];
  std::int64_t position;
};

/// Nested loops with the `Sizes`. Each of the `Tracks` is the strides of an offset, in the order of `LoopTables`.
/// A kernel may have several such nests over different axes, which add to one cursor.
///
/// With `IsWhole`, the lanes of a pack are neighbours and all valid or all not, and a constant stride of 1 is aligned.
template <int Width, bool IsWhole, int OperandCount, class Sizes, class... Tracks>
class Loops;

template <int Width, bool IsWhole, int OperandCount, std::int64_t... Sizes, class... Tracks>
class Loops<Width, IsWhole, OperandCount, Ints<Sizes...>, Tracks...> {
  static constexpr int rank = sizeof...(Sizes);
  static constexpr int track_count = sizeof...(Tracks);
  static constexpr int ragged_count = (track_count - OperandCount) / 2;
  static constexpr std::int64_t static_size = Ints<Sizes...>::last;

 public:
  using At = Cursor<track_count>;
  static constexpr int width = Width;
  static constexpr unsigned all_lanes = (1U << Width) - 1;
  /// Whether the elements of these tracks are known to be neighbours along the last loop.
  template <int... Some>
  static constexpr bool are_adjacent = ((Pick<Some, Tracks...>::last == 1) && ...);
  /// The packs along the last loop, or `at_run_time`.
  static constexpr std::int64_t static_packs = static_size < 0 ? at_run_time : divide_up(static_size, Width);

  Loops(const Groups& groups, const Domain& domain, Axes ragged, const Operand* const* operands) {
    packing_ =
        describe({rank, steps_, strides_, lengths_, units_}, groups, Width, domain, ragged, operands, OperandCount);
  }

  /// The packs of all loops together.
  AXIAL_HOST_DEVICE std::int64_t count() const {
    return rank == 1 && static_packs >= 0 ? static_packs : packing_.count;
  }

  /// The elements along the last loop, padding included.
  AXIAL_HOST_DEVICE std::int64_t size() const { return static_size >= 0 ? static_size : packing_.size; }

  AXIAL_DEVICE std::int64_t spacing() const { return IsWhole ? 1 : packing_.spacing; }

  /// The stride of the last loop.
  template <int Track>
  AXIAL_DEVICE std::int64_t stride() const {
    return static_stride<Track> >= 0 ? static_stride<Track> : strides_[Track * rank + rank - 1];
  }

  /// `at`, moved to the first lane of the pack `index`.
  AXIAL_DEVICE At locate(std::int64_t index, At at = {}) const {
    std::int64_t positions[rank];
    split<rank - 1>(index, positions);
    if (spacing() == 1) positions[rank - 1] *= Width;
    at.position = positions[rank - 1];
    move(at, positions, std::make_integer_sequence<int, track_count>{});
    return at;
  }

  /// Whether the position `steps` further along the last loop is below the lengths of these loops' ragged axes.
  AXIAL_DEVICE bool is_valid(const At& at, std::int64_t steps = 0) const {
    return are_valid(at, steps, std::make_integer_sequence<int, ragged_count>{});
  }

  /// Whether `lane` is below the padded size.
  AXIAL_DEVICE bool has_lane(const At& at, int lane) const {
    return IsWhole || at.position + lane * spacing() < size();
  }

  /// A bit for each valid lane.
  AXIAL_DEVICE unsigned lanes(const At& at) const {
    if constexpr (IsWhole) {
      return is_valid(at) ? all_lanes : 0;
    } else {
      if (!packing_.is_parent && has_lane(at, Width - 1) && is_valid(at, (Width - 1) * spacing())) return all_lanes;
      unsigned mask = 0;
      AXIAL_NO_UNROLL
      for (int i = 0; i < Width && has_lane(at, i); ++i) mask |= is_valid(at, i * spacing()) ? 1U << i : 0;
      return mask;
    }
  }

  /// The length of the sequence at `at` along the ragged axis number `Ragged`, if these loops have it, or `most`.
  template <int Ragged>
  AXIAL_DEVICE std::int64_t limit(const At& at, std::int64_t most) const {
    if (!has_lengths<Ragged>()) return most;
    return lengths_[Ragged][at.offsets[OperandCount + 2 * Ragged + 1]] * units_[Ragged];
  }

  /// The valid elements of a single loop, whose parents are at `at`.
  AXIAL_DEVICE std::int64_t length(const At& at) const {
    static_assert(rank == 1);
    return shortest(at, std::make_integer_sequence<int, ragged_count>{});
  }

  /// The lanes in `mask`, of which there is at least one.
  template <int Track, class T>
  AXIAL_DEVICE Pack<T, Width> load(const T* data, const At& at, [[maybe_unused]] unsigned mask) const {
    const T* first = data + at.offsets[Track];
    Pack<T, Width> pack;
    if constexpr (Width == 1 || static_stride<Track> == 0) {
      const T value = *first;
      AXIAL_UNROLL
      for (int i = 0; i < Width; ++i) pack.lanes[i] = value;
    } else if constexpr (IsWhole && static_stride<Track> == 1) {
      pack = load_vector<Width>(first);
    } else {
      pack = load_pack<Width>(first, stride<Track>() * spacing(), IsWhole ? all_lanes : mask);
    }
    return pack;
  }

  template <int Track, class T>
  AXIAL_DEVICE void store(T* data, const At& at, [[maybe_unused]] unsigned mask, const Pack<T, Width>& pack) const {
    T* first = data + at.offsets[Track];
    if constexpr (Width > 1 && IsWhole && static_stride<Track> == 1)
      store_vector(first, pack);
    else
      store_pack(first, stride<Track>() * spacing(), IsWhole ? all_lanes : mask, pack);
  }

 private:
  template <int Track>
  static constexpr std::int64_t static_stride = Pick<Track, Tracks...>::last;

  template <int Loop>
  AXIAL_DEVICE void split(std::int64_t index, std::int64_t* positions) const {
    if constexpr (Loop == 0) {
      positions[0] = index;
    } else {
      constexpr std::int64_t steps = Loop == rank - 1 ? static_packs : Pick<Loop, Ints<Sizes>...>::last;
      std::int64_t rest = 0;
      if constexpr (steps > 0)
        rest = static_cast<std::int64_t>(static_cast<std::uint64_t>(index) / std::uint64_t{steps});
      else
        rest = quotient(index, steps_[Loop]);
      positions[Loop] = index - rest * (steps > 0 ? steps : steps_[Loop].value);
      split<Loop - 1>(rest, positions);
    }
  }

  template <int... Track>
  AXIAL_DEVICE void move(At& at, const std::int64_t* positions, std::integer_sequence<int, Track...> /*tracks*/) const {
    ((at.offsets[Track] += offset<Track>(positions, Tracks{}, std::make_integer_sequence<int, rank>{})), ...);
  }

  template <int Track, std::int64_t... Strides, int... Loop>
  AXIAL_DEVICE std::int64_t offset(const std::int64_t* positions, Ints<Strides...> /*strides*/,
                                   std::integer_sequence<int, Loop...> /*loops*/) const {
    return ((positions[Loop] * (Strides >= 0 ? Strides : strides_[Track * rank + Loop])) + ...);
  }

  template <int Ragged>
  AXIAL_DEVICE bool has_lengths() const {
    return !Pick<OperandCount + 2 * Ragged, Tracks...>::is_zero && lengths_[Ragged] != nullptr;
  }

  template <int Ragged>
  AXIAL_DEVICE bool is_below_length(const At& at, std::int64_t steps) const {
    constexpr int track = OperandCount + 2 * Ragged;
    return !has_lengths<Ragged>() ||
           at.offsets[track] + steps * stride<track>() <
               lengths_[Ragged][at.offsets[track + 1] + steps * stride<track + 1>()] * units_[Ragged];
  }

  template <int... Ragged>
  AXIAL_DEVICE bool are_valid([[maybe_unused]] const At& at, [[maybe_unused]] std::int64_t steps,
                              std::integer_sequence<int, Ragged...> /*axes*/) const {
    return (is_below_length<Ragged>(at, steps) && ...);
  }

  template <int... Ragged>
  AXIAL_DEVICE std::int64_t shortest([[maybe_unused]] const At& at,
                                     std::integer_sequence<int, Ragged...> /*axes*/) const {
    std::int64_t valid = size();
    ((valid = limit<Ragged>(at, valid)), ...);
    return valid;
  }

  Packing packing_{};
  Divisor steps_[rank]{};
  std::int64_t strides_[track_count * rank]{};
  // The spare entry keeps the arrays from being empty.
  const std::int64_t* lengths_[ragged_count + 1]{};
  std::int64_t units_[ragged_count + 1]{};
};

}  // namespace axial::detail::kernels::cuda
