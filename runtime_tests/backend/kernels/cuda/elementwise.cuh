// Copies, maps and lookups.
#pragma once

#include <axial/backend/cuda/copy.cuh>
#include <axial/backend/cuda/gather.cuh>

#include "../formulas.hpp"
#include "layouts.cuh"

namespace suite {

template <class Word>
void run_copy(Copy call) {
  using L = AnyLayout<ThreeAxes, 2>;
  Resident resident;
  const Domain on_device = resident.domain_for<L>(call.domain);
  if (gpu::count_of(call.domain) == 0) return;
  const gpu::Buffer copy = gpu::detach(call.domain, call.out, call.in);
  call.domain = on_device;
  gpu::copy<Word, L>(call);
}

/// `F` on any three axes, with packs.
template <class F, class Out>
bool map_anywhere(const Map& call) {
  using L = AnyLayout<ThreeAxes, F::input_count + 1>;
  Resident resident;
  const Domain on_device = resident.domain_for<L>(call.domain);
  if (gpu::count_of(call.domain) == 0) return true;
  Operand inputs[F::input_count];
  gpu::Buffer copies[F::input_count];
  for (int i = 0; i < F::input_count; ++i) {
    inputs[i] = call.inputs[i];
    copies[i] = gpu::detach(call.domain, call.out, inputs[i]);
  }
  return gpu::map<F, Out, L>({on_device, call.out, inputs, F::input_count}, "map");
}

template <int Count>
auto single_loop(const Map& call) {
  leave_out_unless(gpu::count_of(call.domain) == call.domain.axes[2].size && call.domain.axes[2].size > 0);
  const Operand* operands[Count + 1] = {&call.out};
  for (int i = 0; i < Count; ++i) operands[i + 1] = &call.inputs[i];
  return gpu::DynamicLoops<AnyLayout<gpu::Outline<Full>, Count + 1>, 1>::bind(call.domain, operands);
}

/// `F` on one row, without packs, which is the smallest kernel that has the function in it.
template <class F, class Out>
bool map_row(const Map& call) {
  return gpu::launch_map<F, Out>(single_loop<F::input_count>(call), call, "map");
}

using MapRunner = bool (*)(const Map& call);

/// Each function is compiled for `float` and for one more type that it takes, in turn. One integer division gets
/// packs and padding, whose lanes it must not report.
template <class Function, class T>
constexpr MapRunner function_runner() {
  using Takers = mp_copy_if_q<mp_remove<ElementTypes, float>, Takes<Function>>;
  using Other = mp_at_c<Takers, mp_find<fn::All, Function>::value % mp_size<Takers>::value>;
  using F = Applied<Function, T>;
  if constexpr (std::is_same_v<Function, fn::Divide> && turn<T> == mp_find_if<ElementTypes, std::is_integral>::value)
    return map_anywhere<F, T>;
  else if constexpr (takes_v<Function, T> && (has_all_variants<T> || std::is_same_v<T, Other>))
    return map_row<F, mp_if_c<Function::is_predicate, bool, T>>;
  else
    return nullptr;
}

/// Each type is converted from and to `float`, and to the next type.
template <class From, class To>
constexpr MapRunner conversion_runner() {
  if constexpr (has_all_variants<From> || has_all_variants<To> || turn<To> == turn<From> + 1)
    return map_row<Converted<From, To>, To>;
  else
    return nullptr;
}

template <class T, class... Functions, class... Ts>
bool run_map(const Map& call, const Formula& formula, mp_list<Functions...> /*functions*/, mp_list<Ts...> /*types*/) {
  if (formula.kind == Formula::chain) return map_anywhere<Chain<T>, T>(call);
  constexpr MapRunner functions[] = {function_runner<Functions, T>()...};
  constexpr MapRunner conversions[] = {conversion_runner<T, Ts>()...};
  const MapRunner runner =
      formula.kind == Formula::function ? functions[formula.number] : conversions[static_cast<int>(formula.out)];
  leave_out_unless(runner != nullptr);
  return runner(call);
}

using LookupRunner = BadId (*)(const Lookup& call, gpu::Subject subject);
using LookupLayout = AnyLayout<ThreeAxes, 4>;

inline BadId run_lookup(Lookup call, LookupRunner runner) {
  Resident resident;
  call.domain = resident.domain_for<LookupLayout>(call.domain);
  if (gpu::count_of(call.domain) == 0) return {false, 0, 0};
  return runner(call, {"lookup", [] { return "b"; }});
}

template <class T>
BadId run_scatter(const Scatter& call) {
  if (!call.adds) return run_lookup(call, gpu::scatter<false, gpu::Word<T>, LookupLayout>);
  if constexpr (sizeof(T) >= 4) {
    // These are the integers that `atomicAdd` takes.
    using Added = mp_if_c<is_float(type_of<T>), T, mp_if_c<sizeof(T) == 8, unsigned long long, unsigned>>;
    return run_lookup(call, gpu::scatter<true, Added, LookupLayout>);
  } else {
    throw LeftOut{};
  }
}

}  // namespace suite
