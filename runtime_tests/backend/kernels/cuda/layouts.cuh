// The few layouts that the CUDA kernels are compiled for here. Their sizes and strides are known only at run time.
#pragma once

#include <axial/backend/cuda/layout.cuh>
#include <boost/mp11/algorithm.hpp>
#include <list>

#include "../driver.hpp"

namespace suite {

namespace gpu = axial::detail::kernels::cuda;
using namespace boost::mp11;

#ifdef AXIAL_EMULATED
inline constexpr bool is_emulated = true;
#else
inline constexpr bool is_emulated = false;
#endif

using Any = gpu::AnyPlacement;
using Full = gpu::AxisOutline<-1, false, 0>;
/// Its lengths, if it has any, vary over the first axis.
using Ragged = gpu::AxisOutline<-1, true, axis_bit(0)>;

using ThreeAxes = gpu::Outline<Full, Ragged, Ragged>;

/// A layout of `Count` operands that may move along every axis.
template <class Outline, std::size_t Count>
using AnyLayout = mp_append<gpu::Layout<Outline>, mp_repeat_c<mp_list<Any>, Count>>;

/// The place of `T` in `ElementTypes`. A family that has too many kernels takes turns among its variants by it.
template <class T>
inline constexpr std::size_t turn = mp_find<ElementTypes, T>::value;

/// Such a family has every variant for this type.
template <class T>
inline constexpr bool has_all_variants = std::is_same_v<T, float>;

inline void leave_out_unless(bool holds) {
  if (!holds) throw LeftOut{};
}

/// Lengths on the device, for as long as this lives.
class Resident {
 public:
  const std::int64_t* table(const std::int64_t* lengths, std::int64_t count) {
    return gpu::resident({lengths, lengths + count}, copies_.emplace_back());
  }

  Domain domain(const Domain& on_host) {
    Domain moved = on_host;
    for (int axis = 0; axis < moved.rank; ++axis) {
      Extent& extent = moved.axes[axis];
      std::int64_t count = 1;
      for (int i = 0; i < extent.parent_count; ++i) count *= moved.axes[extent.parents[i]].size;
      if (extent.lengths) extent.lengths = table(extent.lengths, count);
    }
    return moved;
  }

  /// The same, but it leaves the case out unless the domain is as the layout `L` says.
  template <class L>
  Domain domain_for(const Domain& on_host) {
    static constexpr gpu::DomainFacts facts = L::domain;
    return checked_domain(on_host, facts);
  }

 private:
  Domain checked_domain(const Domain& on_host, const gpu::DomainFacts& facts) {
    leave_out_unless(on_host.rank == facts.rank);
    for (int axis = 0; axis < facts.rank; ++axis) {
      const Extent& extent = on_host.axes[axis];
      leave_out_unless(facts.sizes[axis] < 0 || facts.sizes[axis] == extent.size);
      leave_out_unless(!extent.lengths ||
                       (extent.parent_count == 1 && axis_bit(extent.parents[0]) == facts.parents[axis]));
    }
    return domain(on_host);
  }

  std::list<std::shared_ptr<void>> copies_;
};

}  // namespace suite
