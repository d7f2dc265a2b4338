// The axes are a for the sequences or the frames, b for the gates and c for the units. The formulas are PyTorch's.
#include <cmath>

#include "../table.hpp"

namespace suite {
namespace {

struct Cell {
  const char* name;
  CellKind kind;
  std::int64_t gates;
};

constexpr Cell cells[] = {
    {"tanh", CellKind::tanh, 1}, {"relu", CellKind::relu, 1}, {"gru", CellKind::gru, 3}, {"lstm", CellKind::lstm, 4}};

/// The step is for all sequences of `grid` but the last, which has ended.
void check_cell(Trial& trial, const Cell& kind, const Element& element, const Grid& grid) {
  const std::int64_t count = grid.size(0) - 1;
  constexpr std::int64_t frames_each = 3;
  constexpr std::int64_t distance = -1;
  const Grid frames = grid.resized(0, frames_each * grid.size(0));
  std::vector<std::int64_t> starts;
  for (std::int64_t i = count; i >= 0; --i) starts.push_back(frames_each * i + 2);
  const Array first_frames = trial.list("first frames", starts);
  const Array from_input = trial.input("input gates", element, frames, "abc");
  const Array from_state = trial.input("hidden gates", element, grid, "abc");
  const Array hidden = trial.input("hidden", element, grid, "ac");
  const Array cell = trial.input("cell", element, grid, "ac");
  const Array out = trial.output("out", element, frames, "ac");
  trial.run(CellStep{kind.kind, element.type, count, grid.size(2),
                     static_cast<const std::int64_t*>(first_frames.data()), distance, from_input.data(),
                     from_state.data(), hidden.data(), kind.kind == CellKind::lstm ? cell.data() : nullptr,
                     out.data()});

  for (const Point& point : hidden.grid.resized(0, count)) {
    const Point frame = point.with(0, starts[point.at[0]] + distance);
    const auto gate = [&](int number) { return from_input(frame.with(1, number)) + from_state(point.with(1, number)); };
    const auto opening = [&](int number) { return 1 / (1 + std::exp(-gate(number))); };
    Number error = 8 * element.computed().epsilon;
    Number next = kind.kind == CellKind::relu ? std::fmax(gate(0), 0.0L) : std::tanh(gate(0));
    if (kind.kind == CellKind::gru) {
      const Number fresh = std::tanh(from_input(frame.with(1, 2)) + opening(0) * from_state(point.with(1, 2)));
      next = (1 - opening(1)) * fresh + opening(1) * hidden(point);
    } else if (kind.kind == CellKind::lstm) {
      const Number kept = opening(1) * cell(point) + opening(0) * std::tanh(gate(2));
      cell.expect(point, kept, error);
      next = opening(3) * std::tanh(kept);
      // The output follows from the cell as it is stored.
      error += element.epsilon / 2 * std::fabs(kept);
    }
    hidden.expect(point, next, error);
    out.expect(frame, next, error);
  }
}

}  // namespace

void add_cells(Table& table) {
  for (const Element& element : elements()) {
    if (!element.is_float) continue;
    for (const Cell& cell : cells) {
      for (const Grid& grid : {Grid{2, cell.gates, 1}, Grid{5, cell.gates, 67}}) {
        table.add("CellStep", element, cell.name, {grid, "ac"},
                  [&cell, &element, grid](Trial& trial) { check_cell(trial, cell, element, grid); });
      }
    }
  }
}

}  // namespace suite
