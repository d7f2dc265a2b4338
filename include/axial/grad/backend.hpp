// The backend of `Grad<Space>`: it records each call, and passes it on to `Space`.
#pragma once

#include <axial/backend/host/weight_rows.hpp>
#include <axial/grad/map_inputs.hpp>
#include <axial/grad/space.hpp>
#include <axial/ops/math/expression.hpp>

namespace axial::detail {

template <class Space, class F>
inline constexpr bool can_call_v<Grad<Space>, F> = can_call_v<Space, F>;

namespace tape {

/// The storage of each kernel operand that `x` stands for.
template <class X>
void append_storage(const Storage**& next, [[maybe_unused]] const X& x) {
  if constexpr (is_expression_v<X>) {
    for (int i = 0; i < Traits<X>::Formula::input_count; ++i) {
      const Leaf& leaf = Traits<X>::leaves(x)[i];
      *next++ = leaf.operand.data && leaf.operand.type != kernels::Type::none ? &leaf.owner : nullptr;
    }
  } else if constexpr (is_operand_v<X>) {
    *next++ = &Access::storage(x);
  } else {
    *next++ = nullptr;
  }
}

/// That of a call's result, and then those of its inputs.
template <class... Xs>
struct Storages {
  static constexpr int count = mp_size<Arrangements<Xs...>>::value;

  explicit Storages(const Xs&... xs) {
    const Storage** next = all;
    (tape::append_storage(next, xs), ...);
  }

  Site site(const char* operation, const Dims& joint) const { return {operation, joint, all[0], all + 1, count - 1}; }

  const Storage* all[count];
};

template <class Formula>
Formula formula_of(kernels::KnownTypes<Formula> /*known*/);

template <class Space>
struct Recorder {
  using Inner = Backend<Space>;
  static constexpr bool exists = Inner::exists;

  static Allocation allocate(const char* operation, std::int64_t count, std::size_t element_size) {
    return enclose(Inner::allocate(operation, count, element_size), count);
  }

  template <class Out, class In>
  static void transfer(Out& out, const In& in) {
    note_write(Access::storage(out));
    check_current("to", Access::storage(in));
    auto to = tape::respaced<Beneath<space_t<Out>>>(out, {});
    if constexpr (std::is_same_v<space_t<decltype(to)>, Beneath<space_t<In>>>)
      detail::copy_over("to", to.shape(), to, tape::respaced<Space>(in, {}), /*may_write_padding=*/true);
    else
      Inner::transfer(to, in);
  }

  template <class Call, class Known, class Joint, class Out, class... Inputs>
  static auto run(const char* operation, const Call& call, Known known, const Joint& joint, const Out& out,
                  const Inputs&... inputs) {
    using Recorded = mp_list<kernels::Copy, kernels::Reduce, kernels::Scan, kernels::Normalize, kernels::Product,
                             kernels::GroupedProduct, kernels::Attention, kernels::Scatter>;
    const Storages<Out, Inputs...> storages(out, inputs...);
    const Site site = storages.site(operation, detail::dims(joint));
    if constexpr (std::is_same_v<Call, kernels::Linear>) {
      InnerLinear inner = tape::inner_call(site, call);
      Inner::run(operation, inner.call, known, joint, out, inputs...);
      tape::record(site, call, std::move(inner));
    } else if constexpr (std::is_same_v<Call, kernels::PackWeight>) {
      return tape::record(site, call, Inner::run(operation, call, known, joint, out, inputs...));
    } else if constexpr (std::is_same_v<Call, kernels::PackBlocks>) {
      return enclose_weight(Inner::run(operation, call, known, joint, out, inputs...), call.rows->inputs,
                            call.rows->outputs);
    } else if constexpr (mp_contains<mp_list<kernels::UnpackWeight, kernels::UnpackBlocks, kernels::GatherRows>,
                                     Call>::value) {
      if constexpr (!std::is_same_v<Call, kernels::UnpackBlocks>) tape::record(site, call);
      Call inner = call;
      inner.packed = inner_weight(call.packed);
      return Inner::run(operation, inner, known, joint, out, inputs...);
    } else {
      if constexpr (std::is_same_v<Call, kernels::Map>)
        tape::record(site, call, MapInputs<Space, decltype(tape::formula_of(known))>::value);
      else if constexpr (std::is_same_v<Call, kernels::Gather>)
        record_gather(site, call, inputs...);
      else if constexpr (mp_contains<Recorded, Call>::value)
        tape::record(site, call);
      else
        record_constant(site, call);
      return Inner::run(operation, call, known, joint, out, inputs...);
    }
  }

 private:
  template <class X, class Ids>
  static void record_gather(const Site& site, const kernels::Gather& call, const X& x, const Ids& /*ids*/) {
    tape::record(site, call, tape::erased(site.operation, x));
  }

  template <class Call>
  static void record_constant(const Site& site, const Call& /*call*/) {
    static_assert(
        mp_contains<mp_list<kernels::TopK, kernels::DrawTokens, kernels::Draw, kernels::DrawMask>, Call>::value,
        "axial: this kernel family has no adjoint. Give it a step in src/grad/.");
    tape::record(site);
  }
};

}  // namespace tape

template <class Space>
struct Backend<Grad<Space>> : tape::Recorder<Space> {};

}  // namespace axial::detail
