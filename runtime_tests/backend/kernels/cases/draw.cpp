// Random values are a function of the seed and the position, which is the same in every space.
#include <cmath>

#include "../table.hpp"

namespace suite {
namespace {

/// Output `number` of the SplitMix64 generator whose state starts at `state`.
std::uint64_t split_mix(std::uint64_t state, std::int64_t number) {
  std::uint64_t z = state + 0x9E3779B97F4A7C15U * static_cast<std::uint64_t>(number);
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9U;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EBU;
  return z ^ (z >> 31);
}

Number share_at(std::uint64_t seed, std::int64_t position) {
  return std::ldexp(static_cast<Number>(split_mix(split_mix(seed, 0), position + 1) >> 11), -53);
}

void check_draw(Trial& trial, const Element& element, const Geometry& is, bool is_normal) {
  constexpr std::uint64_t seed = 42;
  constexpr double low = -1;
  constexpr double high = 3;
  const Array out = trial.output("out", element, is.grid, is.out);
  trial.run(Draw{is_normal, element.type, out.data(), is.grid.count(), seed, low, high});
  const Number epsilon = element.computed().epsilon;
  for (const Point& point : is.grid) {
    const std::int64_t i = point.at[0];
    if (is_normal) {
      // The Box-Muller transform makes two neighbours of two shares.
      const Number radius = std::sqrt(-2 * std::log(1 - share_at(seed, i - i % 2)));
      const Number angle = 2 * std::acos(-1.0L) * share_at(seed, i - i % 2 + 1);
      out.expect(point, radius * (i % 2 == 0 ? std::cos(angle) : std::sin(angle)), 8 * epsilon * radius);
    } else {
      const Number value = low + (high - low) * share_at(seed, i);
      out.expect(point, element.rounded(value) < high ? value : low, 2 * epsilon);
    }
  }
}

void check_mask(Trial& trial, const Element& boolean, const Geometry& is, double rate) {
  const Array out = trial.output("out", boolean, is.grid, is.out);
  DrawMask call{};
  call.rank = is.grid.rank();
  for (int axis = 0; axis < call.rank; ++axis) {
    call.sizes[axis] = is.grid.size(axis);
    call.axis_seeds[axis] = split_mix(7, axis);
  }
  call.seed = 42;
  call.rate = rate;
  call.out = static_cast<bool*>(out.data());
  call.count = is.grid.count();
  trial.run(call);
  for (const Point& point : is.grid) {
    std::uint64_t seed = call.seed;
    for (int axis = 0; axis < call.rank; ++axis) seed += split_mix(call.axis_seeds[axis], point.at[axis]);
    out.expect(point, share_at(seed, 0) < rate ? 0 : 1);
  }
}

}  // namespace

void add_draws(Table& table) {
  for (const Element& element : elements()) {
    if (element.is_bool) {
      for (const Geometry& is : {Geometry{{1}, "a"}, Geometry{{3, 7, 19}, "abc"}}) {
        for (const int percent : {0, 30, 100}) {
          table.add("DrawMask", element, std::to_string(percent) + "%", is,
                    [=, &element](Trial& trial) { check_mask(trial, element, is, percent / 100.0); });
        }
      }
      // The host tabulates the last axes, as far as they are short.
      for (const Geometry& is : {Geometry{{2, 4099}, "ab"}, Geometry{{2, 1400, 3}, "abc"}})
        table.add("DrawMask", element, "50%", is, [=, &element](Trial& trial) { check_mask(trial, element, is, 0.5); });
    }
    if (!element.is_float) continue;
    for (const Geometry& is : {Geometry{{1}, "a"}, Geometry{{16}, "a+"}, Geometry{{2051}, "a"}}) {
      for (const bool is_normal : {false, true}) {
        table.add("Draw", element, is_normal ? "normal" : "uniform", is,
                  [=, &element](Trial& trial) { check_draw(trial, element, is, is_normal); });
      }
    }
  }
}

}  // namespace suite
