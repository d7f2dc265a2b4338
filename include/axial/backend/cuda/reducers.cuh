// What each reduction keeps of the elements that it has seen. Joining is commutative, so the threads' order is free.
#pragma once

#include <axial/backend/combine.hpp>
#include <axial/backend/cuda/launch.cuh>

namespace axial::detail::kernels::cuda {

/// Floats are added and multiplied as doubles, as on the host.
template <class T>
using Wide = std::conditional_t<is_float(type_of<T>), double, std::int64_t>;

/// The type in which elements are compared: one that a shuffle can move.
template <class T>
using Compared = std::conditional_t<std::is_integral_v<T> && sizeof(T) < 4, std::int32_t, Computed<T>>;

template <Reduction Kind, class T, class Result = T>
struct Reducer {
  using Total = std::conditional_t<Kind == Reduction::sum || Kind == Reduction::prod, Wide<T>, Compared<T>>;
  using Value = Total;
  using Out = Result;
  static constexpr auto of_nothing = static_cast<Total>(identity<Computed<T>>(Kind));

  AXIAL_DEVICE static Total none() { return of_nothing; }
  AXIAL_DEVICE static Total one(Value value, std::int64_t /*position*/) { return value; }
  AXIAL_DEVICE Total operator()(Total a, Total b) const { return combine(Kind, a, b); }
  AXIAL_DEVICE static Out result(Total total) { return static_cast<Out>(total); }
};

template <class T, class Result>
struct Reducer<Reduction::mean, T, Result> {
  struct Total {
    double sum;
    std::int64_t count;
  };
  using Value = double;
  using Out = Result;

  AXIAL_DEVICE static Total none() { return {0, 0}; }
  AXIAL_DEVICE static Total one(Value value, std::int64_t /*position*/) { return {value, 1}; }
  AXIAL_DEVICE Total operator()(Total a, Total b) const { return {a.sum + b.sum, a.count + b.count}; }
  AXIAL_DEVICE static Out result(Total total) {
    return static_cast<Out>(total.count > 0 ? total.sum / static_cast<double>(total.count) : 0);
  }
};

/// Finds the first largest or smallest element, or the first NaN, and gives -1 for nothing.
template <bool Largest, class T>
struct Finder {
  using Value = Compared<T>;
  struct Total {
    std::int64_t position;
    Value value;
  };
  using Out = std::int64_t;

  AXIAL_DEVICE static Total none() { return {-1, 0}; }
  AXIAL_DEVICE static Total one(Value value, std::int64_t position) { return {position, value}; }
  AXIAL_DEVICE Total operator()(Total a, Total b) const {
    const bool first =
        b.position < 0 ||
        (a.position >= 0 && (a.position < b.position ? !beats(b.value, a.value) : beats(a.value, b.value)));
    return {first ? a.position : b.position, first ? a.value : b.value};
  }
  AXIAL_DEVICE static Out result(Total total) { return total.position; }

  AXIAL_DEVICE static bool beats(Value value, Value holder) {
    return !(Largest ? value <= holder : value >= holder) &&
           holder == holder;  // NOLINT(misc-redundant-expression): NaN
  }
};

template <class T, class Result>
struct Reducer<Reduction::argmax, T, Result> : Finder<true, T> {};
template <class T, class Result>
struct Reducer<Reduction::argmin, T, Result> : Finder<false, T> {};

}  // namespace axial::detail::kernels::cuda
