// Loops over any domain, with any number of ragged axes. They take a few more instructions than `Loops`, but a kernel
// that has them is compiled once for all layouts.
#pragma once

#include <axial/backend/cuda/loop_plan.hpp>
#include <axial/backend/cuda/loops.cuh>
#include <axial/backend/cuda/small_table.cuh>

namespace axial::detail::kernels::cuda {

/// Has an offset for each of `Tracks` operands. With one nest, it can stand in for `Loops`.
template <int Tracks, int Nests = 1, int Width = 1>
class AnyLoops {
  static_assert(max_joint_rank + Nests < 1 << loop_number_bits);

 public:
  struct At {
    std::int64_t offsets[Tracks];
    std::uint64_t point;
  };
  static constexpr int width = Width;

  /// The domain's lengths are on the device. The result must live until the kernel is launched.
  [[nodiscard]] Buffer bind(const Domain& domain, const Operand* const* operands, const Axes (&axes)[Nests],
                            int packed_nest = Nests - 1, bool may_be_neighbours = true) {
    const std::vector<std::int64_t> strides = plan_loops({loops_, nests_, Nests, &packed_}, domain, axes,
                                                         {packed_nest, Width, may_be_neighbours}, operands, Tracks);
    return strides_.fill(strides.data(), static_cast<std::int64_t>(strides.size()));
  }

  /// The steps of a nest, padding included.
  AXIAL_HOST_DEVICE std::int64_t count(int nest = 0) const { return nests_[nest].count; }

  /// `at`, moved to the step `index` of a nest. Ask about its validity only if that is below the `count`.
  AXIAL_DEVICE At locate(std::int64_t index, At at = {}, int nest = 0) const {
    AXIAL_NO_UNROLL
    for (int loop = nests_[nest].last; loop >= nests_[nest].first; --loop) {
      const std::int64_t rest = loop > nests_[nest].first ? quotient(index, loops_[loop].steps) : 0;
      const std::int64_t steps = index - rest * loops_[loop].steps.value;
      at.point += static_cast<std::uint64_t>(steps) << loops_[loop].step_bit;
      AXIAL_UNROLL
      for (int track = 0; track < Tracks; ++track) at.offsets[track] += steps * strides_[(loop + 1) * Tracks + track];
      index = rest;
    }
    return at;
  }

  /// Whether `at` is below the lengths of a nest's loops. It has been moved along their parents.
  AXIAL_DEVICE bool is_valid(const At& at, int nest = 0) const {
    return are_valid(at.point, nests_[nest].first, nests_[nest].last);
  }

  /// The valid elements along the last loop of a nest, and the stride of that.
  AXIAL_DEVICE std::int64_t length(const At& at, int nest) const { return length_of(at.point, nests_[nest].last); }
  AXIAL_DEVICE std::int64_t stride(int track, int nest) const {
    return strides_[(nests_[nest].last + 1) * Tracks + track];
  }

  /// A bit for each lane that is valid in all nests.
  AXIAL_DEVICE unsigned lanes(const At& at) const {
    return are_valid(at.point, 0, nests_[Nests - 1].last) ? lanes_below(at, length_of(at.point, packed_.loop)) : 0;
  }

  /// The same with the padding.
  AXIAL_DEVICE unsigned padded_lanes(const At& at) const { return lanes_below(at, packed_.size); }

  AXIAL_DEVICE std::int64_t lane_offset(const At& at, int track, int lane) const {
    return at.offsets[track] + lane * strides_[track];
  }

  template <int Track, class T>
  AXIAL_DEVICE Pack<T, Width> load(const T* data, const At& at, unsigned mask) const {
    return load_pack<Width>(data + at.offsets[Track], Width > 1 ? strides_[Track] : 0, mask);
  }

  template <int Track, class T>
  AXIAL_DEVICE void store(T* data, const At& at, unsigned mask, const Pack<T, Width>& pack) const {
    store_pack(data + at.offsets[Track], Width > 1 ? strides_[Track] : 0, mask, pack);
  }

 private:
  AXIAL_DEVICE std::int64_t position(std::uint64_t point, int loop) const {
    return static_cast<std::int64_t>(point >> loops_[loop].first_bit & ((std::uint64_t{1} << loops_[loop].bits) - 1));
  }

  AXIAL_DEVICE std::int64_t length_of(std::uint64_t point, int loop) const {
    if (!loops_[loop].lengths) return loops_[loop].unit;
    std::int64_t sequence = 0;
    AXIAL_NO_UNROLL
    for (std::uint64_t parents = loops_[loop].parents; parents != 0; parents >>= loop_number_bits) {
      const int parent = static_cast<int>(parents % (1 << loop_number_bits)) - 1;
      sequence = sequence * loops_[parent].steps.value + position(point, parent);
    }
    return loops_[loop].lengths[sequence] * loops_[loop].unit;
  }

  AXIAL_DEVICE bool are_valid(std::uint64_t point, int first, int last) const {
    bool valid = true;
    AXIAL_NO_UNROLL
    for (int loop = first; loop <= last && valid; ++loop)
      valid = !loops_[loop].lengths || position(point, loop) < length_of(point, loop);
    return valid;
  }

  AXIAL_DEVICE unsigned lanes_below(const At& at, std::int64_t end) const {
    const std::int64_t left = end - position(at.point, packed_.loop);
    unsigned mask = 0;
    AXIAL_UNROLL
    for (int lane = 0; lane < Width; ++lane) mask |= lane * packed_.spacing < left ? 1U << lane : 0;
    return mask;
  }

  AnyLoop loops_[max_joint_rank + Nests];
  LoopNest nests_[Nests];
  PackedLoop packed_;
  SmallTable<std::int64_t, smaller((Nests + 5) * Tracks, 160)> strides_;
};

/// The lanes of a pack of `T` in such loops.
template <class T>
inline constexpr int any_width = smaller(widest<T>, 4);

}  // namespace axial::detail::kernels::cuda
