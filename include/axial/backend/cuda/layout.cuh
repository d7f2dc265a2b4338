// From what types tell of a call to the types of its loops. Axes are coalesced here, so equal layouts share a kernel.
#pragma once

#include <axial/backend/cuda/loops.cuh>

namespace axial::detail::kernels::cuda {

/// An axis of a domain. Its size may be `at_run_time`.
template <std::int64_t Size, bool IsRagged, Axes Parents>
struct AxisOutline {};

template <class... AxisOutlines>
struct Outline {};

/// The axes of an operand as positions in the domain, outermost first; -1 stands for one of size 1 that is not there.
/// If it is not dense, its strides are known only at run time.
template <bool IsDense, int... Places>
struct Placement {};

/// An operand that may move along every axis.
struct AnyPlacement {};

constexpr int count_bits(Axes axes) { return axes == 0 ? 0 : 1 + count_bits(axes & (axes - 1)); }

/// The members of `axes` that come before `axis`.
constexpr int number_among(Axes axes, int axis) { return count_bits(axes & (axis_bit(axis) - 1)); }

struct DomainFacts {
  int rank = 0;
  std::int64_t sizes[max_joint_rank] = {};
  Axes parents[max_joint_rank] = {};
  Axes ragged = 0;
  /// The axes whose size may differ from 1.
  Axes real = 0;

  constexpr Axes all() const { return axis_bit(rank) - 1; }

  /// The parents of `axes`.
  constexpr Axes operator()(Axes axes) const {
    Axes found = 0;
    for (int axis = 0; axis < rank; ++axis) found |= (axes & axis_bit(axis)) != 0 ? parents[axis] : 0;
    return found;
  }

  constexpr bool has_parent(Axes axes) const { return ((*this)(all()) & axes) != 0; }

  /// The product of the static sizes among `axes`.
  constexpr std::int64_t factor(Axes axes) const {
    std::int64_t product = 1;
    for (int axis = 0; axis < rank; ++axis)
      product *= (axes & axis_bit(axis)) != 0 && sizes[axis] >= 0 ? sizes[axis] : 1;
    return product;
  }

  /// The product of all their sizes, or `at_run_time`.
  constexpr std::int64_t size(Axes axes) const {
    for (int axis = 0; axis < rank; ++axis) {
      if ((axes & axis_bit(axis)) != 0 && sizes[axis] < 0) return at_run_time;
    }
    return factor(axes);
  }

  /// The last axis that is real, or none.
  constexpr Axes innermost() const {
    Axes last = real;
    while ((last & (last - 1)) != 0) last &= last - 1;
    return last;
  }
};

struct OperandFacts {
  bool is_dense = false;
  Axes axes = 0;
  /// For each of its axes, the real ones that are stored inside it.
  Axes inside[max_joint_rank] = {};
};

template <std::int64_t... Sizes, bool... IsRagged, Axes... Parents>
constexpr DomainFacts facts_of(Outline<AxisOutline<Sizes, IsRagged, Parents>...> /*outline*/) {
  DomainFacts facts{sizeof...(Sizes), {Sizes...}, {Parents...}, 0, 0};
  const bool ragged[] = {IsRagged..., false};
  for (int axis = 0; axis < facts.rank; ++axis) {
    facts.ragged |= ragged[axis] ? axis_bit(axis) : 0;
    facts.real |= facts.sizes[axis] != 1 ? axis_bit(axis) : 0;
  }
  return facts;
}

template <bool IsDense, int... Places>
constexpr OperandFacts facts_of(Placement<IsDense, Places...> /*placement*/, const DomainFacts& domain) {
  OperandFacts facts{IsDense, 0, {}};
  const int places[] = {-1, Places...};
  for (int i = sizeof...(Places); i > 0; --i) {
    if (places[i] < 0) continue;
    facts.inside[places[i]] = facts.axes & domain.real;
    facts.axes |= axis_bit(places[i]);
  }
  return facts;
}

constexpr OperandFacts facts_of(AnyPlacement /*placement*/, const DomainFacts& domain) {
  return {false, domain.all(), {}};
}

/// All that is known of a call at compile time. The first operand is its result.
template <class DomainOutline, class... Placements>
struct Layout {
  static constexpr int operand_count = sizeof...(Placements);
  static constexpr DomainFacts domain = cuda::facts_of(DomainOutline{});
  static constexpr OperandFacts operands[operand_count] = {cuda::facts_of(Placements{}, domain)...};
  static constexpr int track_count = operand_count + 2 * count_bits(domain.ragged);

  static constexpr bool is_dense() {
    bool dense = true;
    for (const OperandFacts& operand : operands) dense = dense && operand.is_dense;
    return dense;
  }

  /// The real ones of `axes`, in the order of the domain.
  static constexpr Groups coalesce(Axes axes) {
    Groups groups;
    for (int axis = 0; axis < domain.rank; ++axis) {
      if ((axes & domain.real & axis_bit(axis)) != 0)
        groups.add(axis, groups.count > 0 && joins(groups.last().inner, axis));
    }
    return groups;
  }

  /// The stride of `track` along the group number `loop`.
  static constexpr std::int64_t stride(const Groups& groups, int track, int loop) {
    const Group& group = groups.at[loop];
    if (track >= operand_count)
      return ragged_stride(group, (track - operand_count) / 2, (track - operand_count) % 2 == 1);
    const OperandFacts& operand = operands[track];
    if ((operand.axes & group.axes) == 0) return 0;
    if (!operand.is_dense) return at_run_time;
    const std::int64_t known = domain.size(operand.inside[group.inner]);
    if (known >= 0) return known;
    int inner_loops = 0;
    for (int other = 0; other < groups.count; ++other)
      inner_loops += (groups.at[other].axes & operand.inside[group.inner]) != 0 ? 1 : 0;
    return run_time_stride(inner_loops);
  }

 private:
  static constexpr bool joins(int outer, int inner) {
    const Axes both = axis_bit(outer) | axis_bit(inner);
    bool adjacent = (domain.ragged & axis_bit(inner)) == 0 && !domain.has_parent(both);
    for (const OperandFacts& operand : operands) {
      adjacent = adjacent && ((operand.axes & both) == 0 ||
                              (operand.is_dense && operand.inside[outer] == (operand.inside[inner] | axis_bit(inner))));
    }
    return adjacent;
  }

  static constexpr std::int64_t ragged_stride(const Group& group, int number, bool of_sequence) {
    int axis = 0;
    while ((domain.ragged & axis_bit(axis)) == 0 || number_among(domain.ragged, axis) != number) ++axis;
    if (!of_sequence) return (group.axes & axis_bit(axis)) != 0 ? 1 : 0;
    if ((group.axes & domain.parents[axis]) == 0) return 0;
    return group.axes == domain.parents[axis] ? 1 : at_run_time;
  }
};

/// The loops over some axes of the layout `L`, with what is static as constants, and packs of up to `MostLanes`.
template <class L, Axes Some, int MostLanes = 1>
struct StaticLoops {
  static constexpr Groups groups = L::coalesce(Some);
  static constexpr int rank = larger(groups.count, 1);

  static constexpr int choose_width() {
    const Axes last = groups.last().axes;
    if (L::domain.has_parent(last)) return 1;
    // A short row is not worth a partial pack at its end.
    const std::int64_t size = L::domain.size(last);
    int lanes = MostLanes;
    while (size >= 0 && size < 64 && size % lanes != 0) lanes /= 2;
    return lanes;
  }

  static constexpr int width = choose_width();
  static constexpr bool is_whole = L::domain.factor(groups.last().axes) % width == 0;

  static constexpr std::int64_t size(int loop) { return L::domain.size(groups.at[loop].axes); }
  static constexpr std::int64_t stride(int track, int loop) { return L::stride(groups, track, loop); }

  template <int Track, class Loop>
  struct TrackOf;
  template <int Track, int... Loop>
  struct TrackOf<Track, std::integer_sequence<int, Loop...>> {
    using type = Ints<stride(Track, Loop)...>;
  };

  template <class Track, class Loop>
  struct Make;
  template <int... Track, int... Loop>
  struct Make<std::integer_sequence<int, Track...>, std::integer_sequence<int, Loop...>> {
    using Sequence = std::integer_sequence<int, Loop...>;
    using type =
        Loops<width, is_whole, L::operand_count, Ints<size(Loop)...>, typename TrackOf<Track, Sequence>::type...>;
  };

  using type =
      typename Make<std::make_integer_sequence<int, L::track_count>, std::make_integer_sequence<int, rank>>::type;

  static type bind(const Domain& domain, const Operand* const* operands) {
    return {groups, domain, L::domain.ragged, operands};
  }
};

/// `Rank` loops whose axes are chosen at run time.
template <class L, int Rank, int Width = 1>
struct DynamicLoops {
  template <bool Moves, class Loop = std::make_integer_sequence<int, larger(Rank, 1)>>
  struct Unknown;
  template <bool Moves, int... Loop>
  struct Unknown<Moves, std::integer_sequence<int, Loop...>> {
    using type = Ints<(Moves && Loop >= 0 ? at_run_time : 0)...>;
  };

  static constexpr bool moves(int track) { return track >= L::operand_count || L::operands[track].axes != 0; }

  template <class Track>
  struct Make;
  template <int... Track>
  struct Make<std::integer_sequence<int, Track...>> {
    using type = Loops<Width, Width == 1, L::operand_count, typename Unknown<true>::type,
                       typename Unknown<moves(Track)>::type...>;
  };

  using type = typename Make<std::make_integer_sequence<int, L::track_count>>::type;

  static type bind(const Groups& groups, const Domain& domain, const Operand* const* operands) {
    return {groups, domain, L::domain.ragged, operands};
  }

  static type bind(const Domain& domain, const Operand* const* operands) {
    return bind(regroup(domain, operands, L::operand_count), domain, operands);
  }
};

/// The loops over a whole domain, for kernels that treat all axes alike. A view's axes can be coalesced only at run
/// time, which gives up the constants, so that is done unless the result is dense with a good static row.
template <class L, int Width>
using ElementLoops =
    std::conditional_t<L::is_dense() || (L::operands[0].is_dense && L::domain.factor(L::domain.innermost()) % 16 == 0),
                       StaticLoops<L, L::domain.all(), Width>, DynamicLoops<L, count_bits(L::domain.real), Width>>;

}  // namespace axial::detail::kernels::cuda
