// The backend of the `Cuda` space: it turns axis types into a layout without names, and picks the kernel.
#pragma once

#include <axial/backend/cuda/append.cuh>
#include <axial/backend/cuda/attention_choice.cuh>
#include <axial/backend/cuda/compiled.hpp>
#include <axial/backend/cuda/copy.cuh>
#include <axial/backend/cuda/gather.cuh>
#include <axial/backend/cuda/memory.hpp>
#include <axial/backend/cuda/normalize.cuh>
#include <axial/backend/cuda/product.hpp>
#include <axial/backend/cuda/reduce.cuh>
#include <axial/backend/cuda/rotate.cuh>
#include <axial/backend/cuda/scan.cuh>
#include <axial/backend/cuda/scope.hpp>
#include <axial/backend/cuda/top_k.cuh>
#include <axial/backend/cuda/windows.cuh>
#include <axial/backend/operands.hpp>

namespace axial::detail {

template <class Axes, class Operand>
struct CudaPlacementImpl {
  using type = Operand;
};
template <class Axes, bool IsDense, class... Own>
struct CudaPlacementImpl<Axes, Arrangement<IsDense, mp_list<Own...>>> {
  using type = kernels::cuda::Placement<IsDense, place_of<Axes, Own>...>;
};

template <class Axes, class Operands>
struct CudaLayoutImpl;
template <class... As, class... Operands>
struct CudaLayoutImpl<mp_list<As...>, mp_list<Operands...>> {
  using Axes = mp_list<As...>;
  template <class A>
  using AxisOutline = kernels::cuda::AxisOutline<static_size_v<A>, is_ragged_v<A>, axis_set<Axes, ParentsIn<Axes, A>>>;
  using type = kernels::cuda::Layout<kernels::cuda::Outline<AxisOutline<As>...>,
                                     typename CudaPlacementImpl<Axes, Operands>::type...>;
};

/// The layout of a call over the list `Axes`. The list `Operands` holds arrangements, or placements that are ready.
template <class Axes, class Operands>
using CudaLayout = typename CudaLayoutImpl<Axes, Operands>::type;

/// Whether an `F` can be copied to the device and called there, as far as types tell. nvcc finds the rest.
template <class F>
constexpr bool is_device_function() {
#ifdef __CUDACC__
  if (__nv_is_extended_device_lambda_closure_type(F)) return false;
  if (!__nv_is_extended_host_device_lambda_closure_type(F) &&
      std::string_view(signature_of<F>()).find("= lambda [") != std::string_view::npos)
    return false;
#ifndef __CUDA_ARCH__
  // The host's compiler sees a stand-in for each extended lambda, which is not trivial. The device's pass decides.
  return std::is_class_v<F>;
#endif
#endif
  return std::is_class_v<F> && std::is_trivially_copy_constructible_v<F>;
}

template <class F>
inline constexpr bool can_call_v<Cuda, F> = is_device_function<F>();

template <>
struct Backend<Cuda> {
  static constexpr bool exists = true;

  static Allocation allocate(const char* operation, std::int64_t count, std::size_t element_size) {
    return device_storage(operation, count, element_size);
  }

  static const std::int64_t* lengths(const char* operation, const Dims& dims, int axis) {
    return detail::on_cuda(operation, [&] { return device_lengths(dims, axis); });
  }

  template <class Out, class In>
  static void transfer(Out& out, const In& in) {
    const auto bytes = static_cast<std::size_t>(detail::element_count(in.shape())) * sizeof(element_t<In>);
    const auto move = std::is_same_v<space_t<Out>, Cuda> ? kernels::cuda::upload : kernels::cuda::download;
    if (bytes > 0) detail::on_cuda("to", [&] { move(out.data(), in.data(), bytes); });
  }

  template <class Call, class Known, class... Typed>
  static auto run(const char* operation, const Call& call, Known known, const Typed&... typed) {
    return detail::on_cuda(operation, [&] {
      // These may find a bad element after they have returned, and so keep the name for its error.
      using Checked = mp_list<kernels::GatherRows, kernels::Map, kernels::GroupedProduct, kernels::DrawTokens>;
      if constexpr (std::is_base_of_v<kernels::Lookup, Call> || mp_contains<Checked, Call>::value)
        return dispatch(operation, call, known, typed...);
      else
        return dispatch(call, known, typed...);
    });
  }

 private:
  template <class Formula, class Axes, class Out, class... Xs>
  static bool dispatch(const char* operation, const kernels::Map& call, kernels::KnownTypes<Formula> /*formula*/,
                       const Extents<Axes>& joint, const Out& /*out*/, const Xs&... /*xs*/) {
    if (detail::element_count(joint) == 0) return true;
    using Inputs = typename kernels::cuda::Evaluator<Formula, 0>::Inputs;
    kernels::Operand inputs[Formula::input_count];
    kernels::cuda::Buffer copies[Formula::input_count];
    check_reachable({&call.out});
    int next = 0;
    mp_for_each<Inputs>([&](auto input) {
      inputs[next] = call.inputs[next];
      if constexpr (mp_similar<decltype(input), kernels::Input<void>>::value) {
        check_reachable({&inputs[next]});
        copies[next] = kernels::cuda::detach(call.domain, call.out, inputs[next]);
      }
      ++next;
    });
    return kernels::cuda::map<Formula, Stored<element_t<Out>>, CudaLayout<Axes, Arrangements<Out, Xs...>>>(
        {device_domain(detail::dims(joint)), call.out, inputs, call.input_count}, operation);
  }

  template <class Axes, class Out, class In>
  static void dispatch(kernels::Copy call, kernels::Known<> /*known*/, const Extents<Axes>& joint, const Out& /*out*/,
                       const In& /*in*/) {
    using T = kernels::cuda::Word<element_t<Out>>;
    using Layout = CudaLayout<Axes, Arrangements<Out, In>>;
    if (detail::element_count(joint) == 0) return;
    call.domain = device_domain(detail::dims(joint));
    if constexpr (is_operand_v<In>) {
      check_reachable({&call.out, &call.in});
      const kernels::cuda::Buffer copy = kernels::cuda::detach(call.domain, call.out, call.in);
      kernels::cuda::copy<T, Layout>(call);
    } else {
      check_reachable({&call.out});
      kernels::cuda::map<kernels::Constant<T>, T, Layout>({call.domain, call.out, &call.in, 1});
    }
  }

  template <class Axes, kernels::Reduction Kind, class Out, class X>
  static bool dispatch(const kernels::Reduce& call, kernels::Known<Kind> /*kind*/, const Extents<Axes>& joint,
                       const Out& out, const X& x) {
    using T = Stored<element_t<X>>;
    if (detail::element_count(out.shape()) == 0) return true;
    if (detail::element_count(x.shape()) > 0) check_reachable({&call.in});
    const kernels::Operand* const operands[] = {&call.out, &call.in};
    kernels::cuda::reduce<kernels::cuda::Reducer<Kind, T, Stored<element_t<Out>>>, T,
                          CudaLayout<Axes, Arrangements<Out, X>>>(device_domain(detail::dims(joint)), operands);
    return (Kind != kernels::Reduction::argmax && Kind != kernels::Reduction::argmin) || kernels::cuda::all_found(call);
  }

  template <class Axes, kernels::Normalization Kind, int Axis, class Out, class X, class Gain, class Bias>
  static void dispatch(kernels::Normalize call, kernels::Known<Kind, Axis> /*kind*/, const Extents<Axes>& joint,
                       const Out& /*out*/, const X& /*x*/, const Gain& /*gain*/, const Bias& /*bias*/) {
    if (detail::element_count(joint) == 0) return;
    check_reachable({&call.in, &call.gain, &call.bias});
    call.domain = device_domain(detail::dims(joint));
    kernels::cuda::normalize<Kind, Axis, is_operand_v<Gain>, is_operand_v<Bias>, element_t<X>,
                             CudaLayout<Axes, Arrangements<Out, X, Gain, Bias>>>(call);
  }

  template <class Axes, class Direct, class Ids>
  using LookupLayout =
      CudaLayout<Axes, mp_list<mp_front<Arrangements<Direct>>, kernels::cuda::AnyPlacement, mp_front<Arrangements<Ids>>,
                               mp_if_c<is_ragged_v<IndexedAxis<element_t<Ids>>>, kernels::cuda::AnyPlacement,
                                       kernels::cuda::Placement<true>>>>;

  /// `call` with its lengths on the device.
  template <class Ids, class Axes, class X>
  static kernels::Lookup resident(kernels::Lookup call, const Extents<Axes>& joint, const X& indexed) {
    using A = IndexedAxis<element_t<Ids>>;
    check_reachable({&call.ids, &call.direct});
    if (detail::element_count(indexed.shape()) > 0) check_reachable({&call.indexed});
    call.domain = device_domain(detail::dims(joint));
    if constexpr (is_ragged_v<A>) {
      if (call.limits.data)
        call.limits.data =
            const_cast<std::int64_t*>(device_lengths(detail::dims(indexed.shape()), axis_position_v<X, A>));
    }
    return call;
  }

  template <class Axes, class Out, class X, class Ids>
  static kernels::BadId dispatch(const char* operation, const kernels::Gather& call, kernels::Known<> /*known*/,
                                 const Extents<Axes>& joint, const Out& /*out*/, const X& x, const Ids& /*ids*/) {
    if (detail::element_count(joint) == 0) return {false, 0, 0};
    return kernels::cuda::gather<kernels::cuda::Word<element_t<X>>, LookupLayout<Axes, Out, Ids>>(
        resident<Ids>(call, joint, x), {operation, &signature_of<IndexedAxis<element_t<Ids>>>});
  }

  template <class Axes, bool Adds, class Updates, class Out, class Ids>
  static kernels::BadId dispatch(const char* operation, const kernels::Scatter& call, kernels::Known<Adds> /*adds*/,
                                 const Extents<Axes>& joint, const Out& out, const Updates& /*updates*/,
                                 const Ids& /*ids*/) {
    using T = element_t<Out>;
    // These are the integers that `atomicAdd` takes.
    using Added = mp_if_c<is_float_v<T>, T, mp_if_c<sizeof(T) == 8, unsigned long long, unsigned>>;
    if (detail::element_count(joint) == 0) return {false, 0, 0};
    return kernels::cuda::scatter<Adds, mp_if_c<Adds, Added, kernels::cuda::Word<T>>, LookupLayout<Axes, Updates, Ids>>(
        resident<Ids>(call, joint, out), {operation, &signature_of<IndexedAxis<element_t<Ids>>>});
  }

  template <class Axes, int Axis, class Out, class X>
  static void dispatch(kernels::Scan call, kernels::Known<Axis> /*axis*/, const Extents<Axes>& joint,
                       const Out& /*out*/, const X& /*x*/) {
    if (detail::element_count(joint) == 0) return;
    check_reachable({&call.in});
    call.domain = device_domain(detail::dims(joint));
    kernels::cuda::scan<element_t<X>, CudaLayout<Axes, Arrangements<Out, X>>, Axis>(call);
  }

  template <class Axes, int Axis, class Out, class X>
  static void dispatch(kernels::TopK call, kernels::Known<Axis> /*axis*/, const Extents<Axes>& joint, const Out& out,
                       const X& /*x*/) {
    if (detail::element_count(out.shape()) == 0) return;
    check_reachable({&call.in});
    call.domain = device_domain(detail::dims(joint));
    kernels::cuda::top<Stored<element_t<X>>,
                       CudaLayout<Axes, mp_push_front<Arrangements<X>, kernels::cuda::AnyPlacement>>, Axis>(call);
  }

  template <class Axes, class Out, class X, class W, class Ids>
  static kernels::BadId dispatch(const char* operation, const kernels::GroupedProduct& call, kernels::Known<> /*known*/,
                                 const Extents<Axes>& joint, const Out& out, const X& /*x*/, const W& /*w*/,
                                 const Ids& /*ids*/) {
    if (detail::element_count(out.shape()) == 0) return {false, 0, 0};
    check_reachable({&call.ids});
    if (detail::element_count(joint) > 0 && call.limit > 0) check_reachable({&call.left, &call.right});
    return kernels::cuda::run(call, {operation, &signature_of<IndexedAxis<element_t<Ids>>>});
  }

  template <class Axes, class Out, class... Inputs>
  static kernels::BadRow dispatch(const char* operation, const kernels::DrawTokens& call, kernels::Known<> /*known*/,
                                  const Extents<Axes>& joint, const Out& /*out*/, const Inputs&... /*inputs*/) {
    if (detail::element_count(joint) > 0) check_reachable({&call.logits, &call.steps});
    return kernels::cuda::run(call, {operation, &signature_of<IndexedAxis<element_t<Out>>>, true});
  }

  template <class Axes, int Key, int Depth, int Causal, int Packed, kernels::Axes Queries, kernels::Axes Values,
            bool HasWindow, class Out, class Q, class K, class V, class Bias, class Mask>
  static void dispatch(kernels::Attention call,
                       kernels::Known<Key, Depth, Causal, Packed, Queries, Values, HasWindow> axes,
                       const Extents<Axes>& joint, const Out& out, const Q& /*q*/, const K& /*k*/, const V& /*v*/,
                       const Bias& /*bias*/, const Mask& /*mask*/) {
    using Operands = mp_push_back<Arrangements<Out, Q, K, V, Bias, Mask>,
                                  kernels::cuda::Placement<true, kernels::cuda::larger(Causal, Packed)>>;
    if (detail::element_count(out.shape()) == 0) return;
    if (detail::element_count(joint) > 0)
      check_reachable({&call.queries, &call.keys, &call.values, &call.bias, &call.mask});
    call.domain = device_domain(detail::dims(joint));
    if constexpr (Packed >= 0) {
      if (const Dims dims = detail::dims(joint); call.sequences.count > 1) {
        call.sequences.query_lengths = device_table(*dims.table(Packed));
        call.sequences.key_lengths = device_table(*dims.table(dims.is_packed(Key) ? Key : Packed));
      }
    }
    kernels::cuda::attention<element_t<K>, CudaLayout<Axes, Operands>, is_operand_v<Bias>, is_operand_v<Mask>,
                             element_t<Q>>(call, axes, detail::element_count(out.shape()));
  }

  /// TF32 holds every 16-bit float exactly, so their products keep the tensor cores after they were widened.
  static Preferring<&kernels::cuda::Preferences::allows_tf32> tf32_if(bool is_exact) {
    return Preferring<&kernels::cuda::Preferences::allows_tf32>(is_exact || kernels::cuda::preferences().allows_tf32);
  }

  /// What cuBLAS cannot do, or would do one number at a time, is a reduction of two inputs.
  template <class Axes, class Out, class A, class B>
  static void dispatch(const kernels::Product& call, kernels::Known<> /*known*/,
                       [[maybe_unused]] const Extents<Axes>& joint, const Out& /*out*/, const A& /*a*/,
                       const B& /*b*/) {
    using T = element_t<A>;
    using Layout = CudaLayout<Axes, Arrangements<Out, A, B>>;
    constexpr kernels::Axes summed = Layout::domain.all() & ~Layout::operands[0].axes;
    constexpr kernels::Roles roles =
        kernels::product_roles(Layout::operands[1].axes, Layout::operands[2].axes, summed, Layout::domain);
    constexpr bool has_matrices = is_float_v<T> && ((roles.rows | roles.columns) & Layout::domain.real) != 0;
    if (call.out_count == 0) return;
    if (detail::element_count(joint) > 0) check_reachable({&call.left, &call.right});
    if constexpr (has_matrices) {
      const auto tf32 = tf32_if(call.holds_short_floats);
      if (kernels::cuda::multiply(call, device_domain(detail::dims(joint)))) return;
    }
    if constexpr (!has_matrices || (roles.outer & summed) != 0) {
      const kernels::Operand* const operands[] = {&call.out, &call.left, &call.right};
      kernels::cuda::reduce<kernels::cuda::Reducer<kernels::Reduction::sum, T>, T, Layout>(
          device_domain(detail::dims(joint)), operands);
    }
  }

  template <class Axes, class... Typed>
  static kernels::Weight dispatch(const kernels::PackWeight& call, kernels::Known<> /*known*/,
                                  const Extents<Axes>& joint, const Typed&... /*typed*/) {
    if (detail::element_count(joint) > 0) check_reachable({&call.weight, &call.bias});
    return kernels::cuda::pack(call);
  }

  template <class... Typed>
  static void dispatch(const kernels::UnpackWeight& call, const Typed&... /*typed*/) {
    kernels::cuda::unpack(call);
  }

  template <class... Typed>
  static kernels::Weight dispatch(const kernels::PackBlocks& call, const Typed&... /*typed*/) {
    return kernels::cuda::pack(call);
  }

  template <class... Typed>
  static void dispatch(const kernels::UnpackBlocks& call, const Typed&... /*typed*/) {
    kernels::cuda::unpack(call);
  }

  template <class Axes, class Out, class Ids>
  static kernels::BadId dispatch(const char* operation, const kernels::GatherRows& call, kernels::Known<> /*known*/,
                                 const Extents<Axes>& joint, const Out& /*out*/, const Ids& /*ids*/) {
    if (detail::element_count(joint) == 0) return {false, 0, 0};
    check_reachable({&call.ids});
    return kernels::cuda::gather_rows(call, device_domain(detail::dims(joint)),
                                      {operation, &signature_of<IndexedAxis<element_t<Ids>>>});
  }

  template <class Axes, class Out, class X>
  static void dispatch(const kernels::Linear& call, kernels::Known<> /*known*/, const Extents<Axes>& joint,
                       const Out& out, const X& /*x*/) {
    if (detail::element_count(out.shape()) == 0) return;
    if (detail::element_count(joint) > 0) check_reachable({&call.in});
    kernels::cuda::multiply(call, device_domain(detail::dims(joint)));
  }

  template <class Axes, int Time, int Entry, class Pool, class K, class V>
  static void dispatch(kernels::Append call, kernels::Known<Time, Entry> /*axes*/, const Extents<Axes>& joint,
                       const Pool& /*pool*/, const K& /*keys*/, const V& /*values*/) {
    using Any = kernels::cuda::AnyPlacement;
    if (call.domain.axes[0].size == 0) return;
    if (detail::element_count(joint) > 0) check_reachable({&call.keys, &call.values, &call.key_pool});
    call.domain = device_domain(detail::dims(joint));
    using T = element_t<Pool>;
    using Layout = CudaLayout<Axes, mp_push_back<Arrangements<K, V>, Any, Any, Any>>;
    if constexpr (std::is_same_v<element_t<K>, T> && std::is_same_v<element_t<V>, T>)
      kernels::cuda::append<kernels::cuda::Word<T>, Layout, Time, Entry>(call);
    else
      kernels::cuda::append<T, Layout, Time, Entry, element_t<K>, element_t<V>>(call);
  }

  template <class Axes, int Position, int Pair, class Out, class X, class Offset>
  static void dispatch(kernels::Rotate call, kernels::Known<Position, Pair> /*axes*/, const Extents<Axes>& joint,
                       const Out& /*out*/, const X& /*x*/, const Offset& /*offset*/) {
    using Any = kernels::cuda::AnyPlacement;
    using Operands = mp_append<mp_list<Any, Any>, Arrangements<Offset>,
                               mp_list<kernels::cuda::Placement<true, Position>, kernels::cuda::Placement<true, Pair>>>;
    if (detail::element_count(joint) == 0) return;
    check_reachable({&call.in, &call.offsets});
    call.domain = device_domain(detail::dims(joint));
    kernels::cuda::rotate<element_t<Out>, mp_if_c<is_operand_v<Offset>, element_t<Offset>, std::int64_t>,
                          CudaLayout<Axes, Operands>, Position, Pair>(call);
  }

  template <class Axes, kernels::Windowing Kind, int... Slid, class... Windows, class Out, class X, class Weight>
  static void dispatch(kernels::SlideWindows call,
                       kernels::KnownTypes<kernels::Known<Kind, Slid...>, Windows...> /*windows*/,
                       const Extents<Axes>& joint, const Out& /*out*/, const X& x, const Weight& /*weight*/) {
    using Operands = mp_push_back<Arrangements<Out>, kernels::cuda::AnyPlacement, Arrangement<false, AxesOf<Weight>>,
                                  typename kernels::cuda::WindowTracks<Windows>::Position...,
                                  typename kernels::cuda::WindowTracks<Windows>::Lengths...>;
    if (detail::element_count(joint) == 0) return;
    check_reachable({&call.weight});
    if (detail::element_count(x.shape()) > 0) check_reachable({&call.in});
    call.domain = device_domain(detail::dims(joint));
    kernels::WindowAxis* window = call.windows;
    (((window++)->lengths.data = const_cast<std::int64_t*>(device_lengths(detail::dims(x.shape()), Slid))), ...);
    kernels::cuda::slide_windows<Kind, element_t<X>, CudaLayout<Axes, Operands>, Windows...>(call);
  }

  template <class... Typed>
  static bool dispatch(const kernels::Convolve& call, const Typed&... /*typed*/) {
    if (kernels::cuda::count_of(call.domain) > 0) check_reachable({&call.in, &call.weight});
    const auto tf32 = tf32_if(call.holds_short_floats);
    return kernels::cuda::run(call);
  }

  template <class... Typed>
  static void dispatch(const kernels::ListPacked& call, const Typed&... /*typed*/) {
    kernels::cuda::run(call, device_table(*call.lengths));
  }

  /// The kernels of these need no layout.
  using Compiled =
      mp_list<kernels::CellStep, kernels::Draw, kernels::DrawMask, kernels::CtcLosses, kernels::CtcAdjoint>;

  template <class Call, class... Typed, std::enable_if_t<mp_contains<Compiled, Call>::value, int> = 0>
  static void dispatch(const Call& call, const Typed&... /*typed*/) {
    kernels::cuda::run(call);
  }
};

}  // namespace axial::detail
