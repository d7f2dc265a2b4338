// Recurrent layers, with PyTorch's gates and their order. They cost in proportion to the valid frames.
#pragma once

#include <axial/nn/recurrence.hpp>
#include <axial/ops/layout/concat.hpp>
#include <axial/ops/layout/reshape.hpp>
#include <axial/rules/sequence.hpp>

namespace axial {

/// Forwards, then backwards.
struct Direction : Static<2> {};

namespace nn {

using axial::Direction;

template <int N>
struct Gate : Static<N> {};

template <class X>
struct LstmState {
  X hidden;
  X cell;
};
template <class X>
LstmState(X, X) -> LstmState<X>;

/// What a recurrent layer gives: its output at each frame, and the state at the end of each sequence.
template <class Outputs, class State>
struct Unrolled {
  Outputs outputs;
  State state;
};

}  // namespace nn

namespace detail {

/// The state of a `Cell` whose parts are of the type `X`.
template <class Cell, class X>
using StateOf = mp_if_c<Cell::parts == 2, nn::LstmState<X>, X>;

/// `make(part...)` of the corresponding parts of `states...`, as a state.
template <class Make, class X, class... Xs>
auto map_state(const Make& make, const X& state, const Xs&... states) {
  if constexpr (std::is_same_v<X, Absent>)
    return state;
  else if constexpr (mp_similar<X, nn::LstmState<void>>::value)
    return nn::LstmState{make(state.hidden, states.hidden...), make(state.cell, states.cell...)};
  else
    return make(state, states...);
}

/// A state, or a list of states, with elements of `T`.
template <class T, class State>
auto cast_state(const State& state) {
  return detail::map_state([](const auto& part) { return axial::cast<T>(part); }, state);
}
template <class T, class State>
auto cast_state(const std::vector<State>& states) {
  std::vector<decltype(detail::cast_state<T>(states[0]))> all;
  all.reserve(states.size());
  for (const State& state : states) all.push_back(detail::cast_state<T>(state));
  return all;
}

/// Checks that `Given` is absent, or a state of `Cell` with some of the axes of `Part`, a tensor.
template <class Cell, class Given, class Part,
          class X = mp_eval_if_not<mp_similar<Given, nn::LstmState<void>>, Given, mp_front, Given>>
using TakesState = mp_if<std::is_same<Given, Absent>, Ok,
                         FirstError<mp_if_c<is_error_v<X>, X, Ok>,
                                    Require<is_operand_v<X> && std::is_same_v<Given, StateOf<Cell, X>>,
                                            errors::WrongState<Given, StateOf<Cell, shape_t<Part>>>>,
                                    Fits<Dense<X>, shape_t<Part>>, Alike<Part, X>>>;

template <class Cell>
using InvalidUnrolled = nn::Unrolled<Invalid, StateOf<Cell, Invalid>>;

template <class Failed>
Failed failed_as(const Invalid& failed) {
  if constexpr (mp_similar<decltype(Failed::state), std::vector<int>>::value)
    return {failed, {}};
  else
    return {failed, detail::map_state([&](const Invalid& /*part*/) { return failed; }, decltype(Failed::state){})};
}

/// Reaches the parts of a layer for reflection.
template <class Layer>
struct Members;

/// Gives each kind of layer its two calls. It has `Rule<A, X, State>`, `Failed`, `run<A>(x, state)`, and
/// `widened()`, which is the layer for the type in which its elements are computed.
template <class Layer>
class Unrolling {
 public:
  /// Runs along the axis with the time role, from `state`, or from zeros.
  template <class X, class State = Absent, if_operand<X> = 0>
  auto operator()([[maybe_unused]] const X& x, [[maybe_unused]] const State& state = {}) const {
    using Rule = typename Layer::template Rule<TimeRole, X, State>;
    if constexpr (is_error_v<Rule>) {
      return detail::failed_as<typename Layer::Failed>(
          detail::reject<Rule>(sizeof(Raised<Rule, X>), "recurrent layer", x, state));
    } else {
      return unroll<TimeRole>(x, state);
    }
  }

  /// The same along any axis `A`.
  template <class A, class X, class State = Absent, if_operand<X> = 0>
  auto along([[maybe_unused]] const X& x, [[maybe_unused]] const State& state = {}) const {
    using Rule = typename Layer::template Rule<A, X, State>;
    if constexpr (is_error_v<Rule>) {
      return detail::failed_as<typename Layer::Failed>(
          detail::reject<Rule>(sizeof(Raised<Rule, X>), "recurrent layer", x, state));
    } else {
      return unroll<A>(x, state);
    }
  }

 private:
  /// Only the results are rounded to 16 bits: a state that was rounded at each step would lose all small updates.
  template <class A, class X, class State>
  auto unroll(const X& x, const State& state) const {
    using T = element_t<X>;
    using Wide = kernels::Computed<T>;
    const auto& layer = static_cast<const Layer&>(*this);
    // A trace has no values to round, and its picture should show no casts.
    if constexpr (std::is_same_v<T, Wide> || is_traced_v<X>) {
      return layer.template run<A>(x, state);
    } else {
      const auto wide = layer.widened().template run<A>(axial::cast<Wide>(x), detail::cast_state<Wide>(state));
      auto outputs = axial::cast<T>(wide.outputs);
      auto ends = detail::cast_state<T>(wide.state);
      return nn::Unrolled<decltype(outputs), decltype(ends)>{std::move(outputs), std::move(ends)};
    }
  }
};

}  // namespace detail

namespace nn {

template <class Layer>
class Bidirectional;
template <class Layer>
class Stacked;

/// One of `Rnn`, `ReluRnn`, `Gru` and `Lstm`. Its outputs have the other axes of its input, and then `Hidden`; its
/// state has those without the time axis.
template <class Cell, class In, class Hidden, class T, class Space>
class Recurrent : public detail::Unrolling<Recurrent<Cell, In, Hidden, T, Space>> {
 public:
  /// The rows of the weights: each gate's, one gate after another.
  using Gates = Merged<Gate<Cell::gates>, Hidden>;

  /// A layer without weights, to be assigned to. Calling it throws.
  Recurrent() = default;

  /// From the maps of the input and of the state, each with its own bias or none.
  Recurrent(Linear<In, Gates, T, Space> input, Linear<Hidden, Gates, T, Space> hidden)
      : input_(std::move(input)), hidden_(std::move(hidden)) {
    check_sizes();
  }

  /// PyTorch's `LSTM(8, 16)` does not compile: the sizes come with the weights.
  template <class Count, class... More, std::enable_if_t<std::is_integral_v<Count>, int> = 0>
  AXIAL_RAISES Recurrent(Count /*inputs*/, std::int64_t /*units*/, More... /*more*/) {
    (void)sizeof(errors::LayerFromSizes<Count>);
  }

  const Linear<In, Gates, T, Space>& input() const { return input_; }
  const Linear<Hidden, Gates, T, Space>& hidden() const { return hidden_; }

 private:
  template <class>
  friend class detail::Unrolling;
  template <class>
  friend struct detail::Members;
  template <class>
  friend class Bidirectional;
  template <class>
  friend class Stacked;

  using Out = Hidden;
  using Failed = detail::InvalidUnrolled<Cell>;
  template <class From>
  using Over = Recurrent<Cell, From, Hidden, T, Space>;
  using Above = Over<Hidden>;
  template <class A, class X>
  using Shapes = detail::RecurrentImpl<detail::Dense<X>, A, In, Hidden>;
  template <class A, class X, class State, class... More>
  using Checked = detail::FirstError<
      typename Shapes<A, X>::type, detail::Alike<Tensor<T, Space>, X>,
      detail::TakesState<
          Cell, State,
          detail::TensorOf<
              T, Space, detail::ToShape<detail::mp_push_front<detail::AxesOf<typename Shapes<A, X>::State>, More...>>>>,
      typename Shapes<A, X>::type>;
  template <class A, class X, class State>
  using Rule = Checked<A, X, State>;

  std::int64_t width() const { return axial::size<Hidden>(hidden_.shape()); }

  void check_sizes() const {
    const Shape<Gates> gates{Size<Gates>{Cell::gates * width()}};
    detail::derive<Shape<Gates>>(Cell::name, gates, input_.shape(), hidden_.shape());
  }

  Recurrent<Cell, In, Hidden, detail::kernels::Computed<T>, Space> widened() const {
    return {input_.widened(), hidden_.widened()};
  }

  template <class X>
  static const X& to_above(const X& outputs) {
    return outputs;
  }

  template <class A, class X, class State>
  auto run(const X& x, [[maybe_unused]] const State& given, bool reversed = false) const {
    using S = typename Shapes<A, X>::type;
    using Ends = typename Shapes<A, X>::State;
    using Frames = rules::Select<S, Hidden>;
    const detail::AsOne<X> one(Cell::name);
    // A file may have replaced the weights.
    check_sizes();
    const Frames frames = detail::derive<Frames>(Cell::name, x.shape());
    const Shape<Hidden> line{Size<Hidden>{width()}};
    Ends ends = detail::derive<Ends>(Cell::name, frames, line);
    constexpr bool is_fused = detail::has_fused_calls_v<Space>;
    const detail::Schedule schedule = detail::schedule_of(
        detail::dims(frames), axis_position_v<Frames, typename Shapes<A, X>::Along>, reversed, !is_fused);
    one.unroll(schedule.active, reversed);
    const auto inputs = [&] {
      if constexpr (is_fused)
        return input_(x);
      else
        return detail::to_lanes(Cell::name, input_(x), schedule.frames);
    }();

    std::vector<Tensor<T, Space, detail::Lane, Hidden>> state;
    if constexpr (std::is_same_v<State, detail::Absent>) {
      state.resize(Cell::parts, axial::zeros<T, Space>(
                                    Shape<detail::Lane, Hidden>{Size<detail::Lane>{schedule.sequences.size()}, line}));
    } else {
      detail::map_state(
          [&](const auto& part) {
            ends = detail::derive<Ends>(Cell::name, ends, part.shape());
            state.push_back(detail::to_lanes(
                Cell::name, detail::Relayout<detail::Plain<decltype(part)>>::apply(Cell::name, part, ends),
                schedule.sequences));
            return 0;
          },
          given);
    }
    const S shape = detail::derive<S>(Cell::name, frames, ends);
    auto outputs = [&] {
      if constexpr (is_fused) {
        auto out = detail::uninitialized<T, Space>(Cell::name, shape);
        detail::run_fused_steps<Cell>(hidden_, inputs, out, state, schedule);
        return out;
      } else {
        return detail::from_lanes(Cell::name, shape, detail::run_steps<Cell>(hidden_, inputs, state, schedule.active),
                                  schedule.lanes_of_frames);
      }
    }();
    const auto end = [&](std::size_t part) {
      return detail::from_lanes(Cell::name, ends, state[part], schedule.lanes_of_sequences);
    };
    Unrolled<detail::TensorLike<X, S>, detail::StateOf<Cell, detail::TensorLike<X, Ends>>> result{std::move(outputs),
                                                                                                  {}};
    if constexpr (Cell::parts == 2)
      result.state = {end(0), end(1)};
    else
      result.state = end(0);
    return result;
  }

  Linear<In, Gates, T, Space> input_;
  Linear<Hidden, Gates, T, Space> hidden_;
};

/// `h = tanh(input(x) + hidden(h))`. The state is a tensor.
template <class In, class Hidden, class T = float, class Space = Host>
using Rnn = Recurrent<detail::RnnCell, In, Hidden, T, Space>;

/// The same with `relu`.
template <class In, class Hidden, class T = float, class Space = Host>
using ReluRnn = Recurrent<detail::ReluRnnCell, In, Hidden, T, Space>;

/// With the gates reset, update and new. The state is a tensor.
template <class In, class Hidden, class T = float, class Space = Host>
using Gru = Recurrent<detail::GruCell, In, Hidden, T, Space>;

/// With the gates input, forget, cell and output. The state is an `LstmState`.
template <class In, class Hidden, class T = float, class Space = Host>
using Lstm = Recurrent<detail::LstmCell, In, Hidden, T, Space>;

/// Two layers, of which the second starts at each sequence's own end. `Direction` goes before `Hidden` in the outputs,
/// and first in the state.
template <class Layer>
class Bidirectional : public detail::Unrolling<Bidirectional<Layer>> {
 public:
  Bidirectional() = default;
  Bidirectional(Layer forward, Layer backward) : forward_(std::move(forward)), backward_(std::move(backward)) {}

  const Layer& forward() const { return forward_; }
  const Layer& backward() const { return backward_; }

 private:
  template <class>
  friend class detail::Unrolling;
  template <class>
  friend struct detail::Members;
  template <class>
  friend class Stacked;

  using Out = typename Layer::Out;
  using Failed = typename Layer::Failed;
  using Above = Bidirectional<typename Layer::template Over<Merged<Direction, Out>>>;
  template <class A, class X, class State>
  using Rule = rules::Insert<typename Layer::template Checked<A, X, State, Direction>, Direction, -2>;

  auto widened() const { return Bidirectional<decltype(forward_.widened())>(forward_.widened(), backward_.widened()); }

  template <class X>
  static auto to_above(const X& outputs) {
    return axial::merge<Direction, Out>(outputs);
  }

  template <class A, class X, class State>
  auto run(const X& x, const State& state) const {
    const auto half = [&](int direction) {
      return detail::map_state(
          [&](const auto& part) {
            if constexpr (has_axis_v<decltype(part), Direction>)
              return axial::select(part, Index<Direction>{direction});
            else
              return detail::ConstView<decltype(part)>(part);
          },
          state);
    };
    const auto ahead = forward_.template run<A>(x, half(0));
    const auto back = backward_.template run<A>(x, half(1), true);
    using S = Rule<A, X, State>;
    const detail::AsOne<X> one("Bidirectional");
    auto outputs = detail::join_all<S, detail::Stacking<Direction, X, X>>("Bidirectional", ahead.outputs, back.outputs);
    auto ends = detail::map_state([](const auto& a, const auto& b) { return axial::stack<Direction>(a, b); },
                                  ahead.state, back.state);
    return Unrolled<decltype(outputs), decltype(ends)>{std::move(outputs), std::move(ends)};
  }

  Layer forward_;
  Layer backward_;
};

/// Layers of one kind, each on the outputs of the one before. The state is a `std::vector` of theirs.
template <class Layer>
class Stacked : public detail::Unrolling<Stacked<Layer>> {
 public:
  /// The type of all but the first. Its input is `Hidden`, or for bidirectional layers `Merged<Direction, Hidden>`.
  using Upper = typename Layer::Above;

  Stacked() = default;
  Stacked(Layer first, std::vector<Upper> upper) : first_(std::move(first)), upper_(std::move(upper)) {}

  const Layer& first() const { return first_; }
  const std::vector<Upper>& upper() const& { return upper_; }
  /// A temporary stack gives a copy, as a loop over it outlasts the stack.
  std::vector<Upper> upper() const&& { return upper_; }

 private:
  template <class>
  friend class detail::Unrolling;
  template <class>
  friend struct detail::Members;

  using Failed = Unrolled<Invalid, std::vector<decltype(Layer::Failed::state)>>;
  template <class State>
  using IsList = detail::mp_similar<State, std::vector<int>>;
  template <class A, class X, class State>
  using Rule = detail::FirstError<
      detail::Require<IsList<State>::value || std::is_same_v<State, detail::Absent>,
                      errors::WrongState<State, Stacked>>,
      typename Layer::template Rule<A, X, detail::mp_eval_if_not<IsList<State>, State, detail::mp_front, State>>>;

  auto widened() const {
    using Wide = Stacked<decltype(first_.widened())>;
    std::vector<typename Wide::Upper> layers;
    layers.reserve(upper_.size());
    for (const Upper& layer : upper_) layers.push_back(layer.widened());
    return Wide(first_.widened(), std::move(layers));
  }

  template <class A, class X, class State>
  auto run(const X& x, const State& states) const {
    const auto state = [&]([[maybe_unused]] std::size_t layer) -> const auto& {
      if constexpr (IsList<State>::value)
        return states[layer];
      else
        return states;
    };
    if constexpr (IsList<State>::value) {
      if (states.size() != upper_.size() + 1) {
        detail::fail<ShapeError>(
            "Stacked", {"the numbers of layers and states differ: ", static_cast<std::int64_t>(upper_.size() + 1),
                        " and ", static_cast<std::int64_t>(states.size())});
      }
    }
    auto layer = first_.template run<A>(x, state(0));
    std::vector<decltype(layer.state)> ends;
    ends.push_back(std::move(layer.state));
    for (const Upper& upper : upper_) {
      layer = upper.template run<A>(Layer::to_above(layer.outputs), state(ends.size()));
      ends.push_back(std::move(layer.state));
    }
    return Unrolled<decltype(layer.outputs), decltype(ends)>{std::move(layer.outputs), std::move(ends)};
  }

  Layer first_;
  std::vector<Upper> upper_;
};

}  // namespace nn
}  // namespace axial
