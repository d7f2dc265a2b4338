// Fused elementwise expressions.
#pragma once

#include <axial/backend/callee.hpp>
#include <axial/backend/cuda/layout.cuh>
#include <boost/mp11/algorithm.hpp>

namespace axial::detail::kernels::cuda {

/// A formula on single elements. Its inputs are numbered from `First`.
template <class Formula, int First>
struct Evaluator {
  using Inputs = boost::mp11::mp_list<Formula>;

  template <class Values>
  AXIAL_DEVICE static typename Formula::type evaluate(const Values& values, int lane, bool& /*defined*/) {
    return values.template at<First>(lane);
  }
};

/// The arguments of a function, each with the number of its first input.
template <int First, class Done, class... Open>
struct Numbered {
  using type = Done;
};
template <int First, class Done, class Next, class... Open>
struct Numbered<First, Done, Next, Open...>
    : Numbered<First + Next::input_count, boost::mp11::mp_push_back<Done, Evaluator<Next, First>>, Open...> {};

template <class Function, class Formula, class Arguments>
struct Application;
template <class Function, class Formula, class... Arguments>
struct Application<Function, Formula, boost::mp11::mp_list<Arguments...>> {
  using Inputs = boost::mp11::mp_append<typename Arguments::Inputs...>;
  using T = typename Formula::type;

  template <class Values>
  AXIAL_DEVICE static T evaluate(const Values& values, int lane, bool& defined) {
    if constexpr (Formula::divides_integers)
      return divide(Arguments::evaluate(values, lane, defined)..., defined);
    else
      return Function::scalar(Arguments::evaluate(values, lane, defined)...);
  }

  AXIAL_DEVICE static T divide(T dividend, T divisor, bool& defined) {
    defined = defined && divisor != 0;
    return Function::scalar(dividend, divisor);
  }
};

template <class Function, class... Arguments, int First>
struct Evaluator<Apply<Function, Arguments...>, First>
    : Application<Function, Apply<Function, Arguments...>,
                  typename Numbered<First, boost::mp11::mp_list<>, Arguments...>::type> {};

template <class Function, int Place, class Arguments>
struct Invocation;
template <class F, class Result, class... Parameters, int Place, class... Arguments>
struct Invocation<Callee<F, Result, Parameters...>, Place, boost::mp11::mp_list<Arguments...>> {
  using Function = Callee<F, Result, Parameters...>;
  using Inputs = boost::mp11::mp_append<typename Arguments::Inputs..., boost::mp11::mp_list<Function>>;

  // Only for a caller that is not also a host function does nvcc make it an error that `F` lacks `__device__`.
  template <class Values>
  AXIAL_DEVICE static typename Function::type evaluate(const Values& values, int lane, bool& defined) {
    const F& f = *values.template at<Place>(lane);
    return Function::computed(f(Parameters(Arguments::evaluate(values, lane, defined))...));
  }
};

template <class Function, class... Arguments, int First>
struct Evaluator<Call<Function, Arguments...>, First>
    : Invocation<Function, First + (Arguments::input_count + ...),
                 typename Numbered<First, boost::mp11::mp_list<>, Arguments...>::type> {};

/// What a kernel is given for the input number `Place`.
template <int Place, class Kind>
struct Source;

template <int Place, class T>
struct Source<Place, Input<T>> {
  static constexpr int size = sizeof(T);
  const T* data;

  explicit Source(const Operand& operand) : data(static_cast<const T*>(operand.data)) {}

  template <class Nest>
  AXIAL_DEVICE Pack<T, Nest::width> load(const Nest& loops, const typename Nest::At& at, unsigned mask) const {
    return loops.template load<Place + 1>(data, at, mask);
  }
};

template <int Place, class T>
struct Source<Place, Constant<T>> {
  static constexpr int size = 1;
  Pack<T, 1> value{};

  explicit Source(const Operand& operand) { std::memcpy(&value, operand.data, sizeof value); }

  template <class Nest>
  AXIAL_DEVICE Pack<T, 1> load(const Nest& /*loops*/, const typename Nest::At& /*at*/, unsigned /*mask*/) const {
    return value;
  }
};

template <int Place, class F, class... Signature>
struct Source<Place, Callee<F, Signature...>> {
  static constexpr int size = 1;
  F function;

  explicit Source(const Operand& operand) : function(*static_cast<const F*>(operand.data)) {}

  template <class Nest>
  AXIAL_DEVICE const F* load(const Nest& /*loops*/, const typename Nest::At& /*at*/, unsigned /*mask*/) const {
    return &function;
  }
};

template <int Place, class Packed>
struct Loaded {
  Packed pack;
};

template <int Place, class T, int Width>
AXIAL_DEVICE Computed<T> lane_of(const Loaded<Place, Pack<T, Width>>& loaded, int lane) {
  return loaded.pack.lanes[Width == 1 ? 0 : lane];
}

template <int Place, class F>
AXIAL_DEVICE const F* lane_of(const Loaded<Place, const F*>& loaded, int /*lane*/) {
  return loaded.pack;
}

template <class Inputs, class = std::make_integer_sequence<int, boost::mp11::mp_size<Inputs>::value>>
struct Sources;

template <class... Inputs, int... Place>
struct Sources<boost::mp11::mp_list<Inputs...>, std::integer_sequence<int, Place...>> : Source<Place, Inputs>... {
  static constexpr int largest_size() {
    int size = 1;
    ((size = larger(size, Source<Place, Inputs>::size)), ...);
    return size;
  }

  /// A pack of each input.
  template <class Nest>
  struct Values : Loaded<Place, decltype(std::declval<Source<Place, Inputs>>().load(std::declval<Nest>(), {}, 0))>... {
    template <int Wanted>
    AXIAL_DEVICE auto at(int lane) const {
      return cuda::lane_of<Wanted>(*this, lane);
    }
  };

  explicit Sources(const Operand* inputs) : Source<Place, Inputs>(inputs[Place])... {}

  template <class Nest>
  AXIAL_DEVICE Values<Nest> load(const Nest& loops, const typename Nest::At& at, unsigned mask) const {
    return {{static_cast<const Source<Place, Inputs>&>(*this).load(loops, at, mask)}...};
  }
};

template <class Formula>
using SourcesOf = Sources<typename Evaluator<Formula, 0>::Inputs>;

template <class Formula, class Out, class Nest>
struct MapJob {
  /// The packs of one thread. It loads them all before it needs the first, which keeps the memory busy.
  static constexpr int share = Formula::input_count > 4 ? 1 : Nest::width == 1 ? 4 : 2;

  Nest loops;
  Out* out;
  SourcesOf<Formula> sources;
  Reporter reporter;
};

template <class Formula, class Out, class Nest>
__global__ void AXIAL_BLOCK_SIZE(block_size)
    map_kernel(const __grid_constant__ MapJob<Formula, Out, Nest> job, EarlyStart start) {
  constexpr int share = MapJob<Formula, Out, Nest>::share;
  const std::int64_t block = start.wait();
  typename Nest::At at[share];
  unsigned masks[share];
  typename SourcesOf<Formula>::template Values<Nest> values[share] = {};
  AXIAL_UNROLL
  for (int i = 0; i < share; ++i) {
    const std::int64_t index = (block * share + i) * block_size + thread_number();
    at[i] = job.loops.locate(index);
    masks[i] = index < job.loops.count() ? job.loops.lanes(at[i]) : 0;
    if (masks[i] != 0) values[i] = job.sources.load(job.loops, at[i], masks[i]);
  }
  AXIAL_UNROLL
  for (int i = 0; i < share; ++i) {
    if (masks[i] == 0) continue;
    Pack<Out, Nest::width> result;
    AXIAL_UNROLL
    for (int lane = 0; lane < Nest::width; ++lane) {
      if constexpr (Formula::has_call) {
        // A user's function must not see what lies in the padding, or past the end.
        result.lanes[lane] = Out{};
        if ((masks[i] >> lane & 1) == 0) continue;
      }
      bool defined = true;
      result.lanes[lane] = static_cast<Out>(Evaluator<Formula, 0>::evaluate(values[i], lane, defined));
      if (!defined && (masks[i] >> lane & 1) != 0) report(job.reporter);
    }
    job.loops.template store<0>(job.out, at[i], masks[i], result);
  }
}

template <class Formula, class Out, class Nest>
bool launch_map(const Nest& loops, const Map& call, [[maybe_unused]] const char* operation) {
  MapJob<Formula, Out, Nest> job{loops, static_cast<Out*>(call.out.data), SourcesOf<Formula>(call.inputs), {}};
  const std::int64_t blocks = divide_up(loops.count(), job.share * block_size);
  if constexpr (Formula::can_fail) {
    const Check divisors({operation, nullptr});
    job.reporter = divisors.reporter();
    cuda::launch(map_kernel<Formula, Out, Nest>, job, blocks);
    return divisors.outcome().found == 0;
  } else {
    cuda::launch(map_kernel<Formula, Out, Nest>, job, blocks);
    return true;
  }
}

/// Returns false if an element is undefined. The domain is not empty, and no input conflicts with the result.
template <class Formula, class Out, class L>
bool map(const Map& call, const char* operation = nullptr) {
  constexpr int width = smaller(widest<Out>, 16 / SourcesOf<Formula>::largest_size());
  const Operand* operands[L::operand_count] = {&call.out};
  for (int i = 0; i < call.input_count; ++i) operands[i + 1] = &call.inputs[i];
  return cuda::launch_map<Formula, Out>(ElementLoops<L, width>::bind(call.domain, operands), call, operation);
}

}  // namespace axial::detail::kernels::cuda
