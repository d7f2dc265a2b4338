// How recurrent layers run. The sequences are sorted by length and packed step by step, so that each step is one
// matrix product over those that still go on.
#pragma once

#include <axial/nn/linear.hpp>
#include <axial/ops/layout/slice.hpp>
#include <axial/ops/math/reduce.hpp>

namespace axial::detail {

/// The packed frames, or the sorted sequences.
struct Lane : Dynamic {};

struct Schedule {
  /// For each step, the sequences that reach it.
  std::vector<std::int64_t> active;
  /// The place in storage of each packed frame, and the packed frame at each place.
  std::vector<std::int64_t> frames;
  std::vector<std::int64_t> lanes_of_frames;
  /// The same for the sequences.
  std::vector<std::int64_t> sequences;
  std::vector<std::int64_t> lanes_of_sequences;
  /// The place of each sorted sequence's first frame, and the distance to its next.
  std::vector<std::int64_t> first_frames;
  std::int64_t frame_stride = 1;
};

/// For dense frames with the time axis `along`, which is no parent. Only with `lists_frames` does it cost time for each
/// frame, and have their two lists.
Schedule schedule_of(const Dims& frames, int along, bool reversed, bool lists_frames);

/// The rows of the last axis of a dense tensor at the `places`.
template <class X, class Last = mp_back<AxesOf<X>>>
Tensor<element_t<X>, space_t<X>, Lane, Last> to_lanes(const char* operation, const X& x,
                                                      const std::vector<std::int64_t>& places) {
  const Shape<Lane, Last> shape{Size<Lane>{places.size()}, Size<Last>{axial::size<Last>(x)}};
  // The ids are trusted, so the rows need no true count.
  const auto rows = detail::view_of(x, shape, detail::strides_of(shape));
  return detail::looked_up<Lane>(
      operation, shape, rows, axial::from_values<std::int64_t, space_t<X>>(Shape<Lane>{shape}, places), Trust::trusted);
}

/// The inverse, for a result of that `shape`.
template <class S, class X>
TensorLike<X, S> from_lanes(const char* operation, const S& shape, const X& x, const std::vector<std::int64_t>& lanes) {
  const auto places = detail::derive<ToShape<mp_pop_back<AxesOf<S>>>>(operation, shape);
  return detail::looked_up<Lane>(operation, shape, x, axial::from_values<std::int64_t, space_t<X>>(places, lanes),
                                 Trust::trusted);
}

// A cell updates its `state`, of which the first part is the output. `input(i)` and `hidden(i)` are the expressions
// for the gate `i` from the two weights.

struct RnnCell {
  static constexpr const char* name = "Rnn";
  static constexpr kernels::CellKind kind = kernels::CellKind::tanh;
  static constexpr int gates = 1;
  static constexpr int parts = 1;

  template <class Gate, class Part>
  static void step(const Gate& input, const Gate& hidden, const Part* state) {
    axial::assign(state[0], axial::cast<element_t<Part>>(axial::tanh(input(0) + hidden(0))));
  }
};

struct ReluRnnCell : RnnCell {
  static constexpr kernels::CellKind kind = kernels::CellKind::relu;

  template <class Gate, class Part>
  static void step(const Gate& input, const Gate& hidden, const Part* state) {
    axial::assign(state[0], axial::cast<element_t<Part>>(axial::relu(input(0) + hidden(0))));
  }
};

struct GruCell {
  static constexpr const char* name = "Gru";
  static constexpr kernels::CellKind kind = kernels::CellKind::gru;
  static constexpr int gates = 3;
  static constexpr int parts = 1;

  template <class Gate, class Part>
  static void step(const Gate& input, const Gate& hidden, const Part* state) {
    const auto fresh = axial::eval(axial::tanh(input(2) + axial::sigmoid(input(0) + hidden(0)) * hidden(2)));
    const auto update = axial::sigmoid(input(1) + hidden(1));
    axial::assign(state[0], axial::cast<element_t<Part>>(update * (detail::widened(state[0]) - fresh) + fresh));
  }
};

struct LstmCell {
  static constexpr const char* name = "Lstm";
  static constexpr kernels::CellKind kind = kernels::CellKind::lstm;
  static constexpr int gates = 4;
  static constexpr int parts = 2;

  template <class Gate, class Part>
  static void step(const Gate& input, const Gate& hidden, const Part* state) {
    const auto gate = [&](int i) { return axial::sigmoid(input(i) + hidden(i)); };
    axial::assign(state[1], axial::cast<element_t<Part>>(gate(1) * detail::widened(state[1]) +
                                                         gate(0) * axial::tanh(input(2) + hidden(2))));
    axial::assign(state[0], axial::cast<element_t<Part>>(gate(3) * axial::tanh(detail::widened(state[1]))));
  }
};

/// Runs over the packed `inputs`, updates the sorted `state`, and gives the packed outputs.
template <class Cell, class T, class Space, class Hidden, class Gates>
Tensor<T, Space, Lane, Hidden> run_steps(const nn::Linear<Hidden, Gates, T, Space>& recurrent,
                                         const Tensor<T, Space, Lane, Gates>& inputs,
                                         std::vector<Tensor<T, Space, Lane, Hidden>>& state,
                                         const std::vector<std::int64_t>& active) {
  const std::int64_t width = axial::size<Hidden>(state[0]);
  auto outputs = detail::uninitialized<T, Space>(Cell::name, Shape<Lane, Hidden>{inputs.shape(), Size<Hidden>{width}});
  Shape<Lane, Hidden> shape = state[0].shape();
  std::int64_t first = 0;
  for (const std::int64_t count : active) {
    detail::writer(Cell::name, shape).set_size(0, count);
    View<T, Space, Lane, Hidden> parts[Cell::parts];
    for (int i = 0; i < Cell::parts; ++i) parts[i] = detail::view_of(state.data()[i], shape, {width, 1});
    const auto gates_of = [&](const Tensor<T, Space, Lane, Gates>& all, std::int64_t row) {
      return [&all, &shape, width, row](int i) {
        return detail::widened(detail::view_of(all, shape, {Cell::gates * width, 1}, (row * Cell::gates + i) * width));
      };
    };
    const auto hidden = recurrent(parts[0]);
    Cell::step(gates_of(inputs, first), gates_of(hidden, 0), parts);
    detail::copy_over(Cell::name, shape, detail::view_of(outputs, shape, {width, 1}, first * width), parts[0]);
    first += count;
  }
  return outputs;
}

/// The same with one kernel beside each step's product. It reads the dense `inputs` and writes `outputs` where their
/// frames lie.
template <class Cell, class T, class Space, class Hidden, class Gates, class Inputs, class Outputs>
void run_fused_steps(const nn::Linear<Hidden, Gates, T, Space>& recurrent, const Inputs& inputs, Outputs& outputs,
                     std::vector<Tensor<T, Space, Lane, Hidden>>& state, const Schedule& schedule) {
  Shape<Lane, Hidden> shape = state[0].shape();
  const std::int64_t width = axial::size<Hidden>(shape);
  const auto first_frames = axial::from_values<std::int64_t, Space>(Shape<Lane>{shape}, schedule.first_frames);
  std::int64_t distance = 0;
  for (const std::int64_t count : schedule.active) {
    detail::writer(Cell::name, shape).set_size(0, count);
    const auto hidden = recurrent(detail::view_of(state[0], shape, {width, 1}));
    kernels::CellStep call{};
    call.kind = Cell::kind;
    call.type = kernel_type<T>;
    call.count = count;
    call.width = width;
    call.first_frames = first_frames.data();
    call.distance = distance;
    call.input_gates = inputs.data();
    call.hidden_gates = hidden.data();
    call.hidden = state.front().data();
    call.cell = state.back().data();
    call.out = outputs.data();
    Backend<Space>::run(Cell::name, call, kernels::Known<>{}, shape, outputs, inputs, hidden);
    distance += schedule.frame_stride;
  }
}

}  // namespace axial::detail
