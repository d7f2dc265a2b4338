// Clipping a gradient and one step of AdamW, for the linear layers of a small transformer.
#include <axial/grad/optimizers.hpp>
#include <axial/reflect.hpp>

#include "python.hpp"

namespace bench {
namespace {

struct Fed : axial::Dynamic {};
struct Made : axial::Dynamic {};
using TrainedLayers = std::vector<axial::nn::Linear<Fed, Made>>;

/// Each block has four square layers, and two that are four times as large.
TrainedLayers trained_layers(std::int64_t width, int blocks, std::uint64_t seed) {
  TrainedLayers layers;
  for (int i = 0; i < 6 * blocks; ++i) {
    const axial::Shape<Fed, Made> shape{axial::Size<Fed>{i % 6 == 5 ? 4 * width : width},
                                        axial::Size<Made>{i % 6 == 4 ? 4 * width : width}};
    layers.emplace_back(axial::random_normal(shape, seed + i), axial::ones(axial::Shape<Made>{shape}));
  }
  return layers;
}

struct Stepping {
  TrainedLayers model;
  TrainedLayers gradient;
  axial::optim::AdamW<TrainedLayers> optimizer{model};
  double limit = 1;

  /// The limit shrinks, so that each call has to scale.
  void step() {
    axial::clip_by_global_norm(gradient, limit *= 0.9999);
    optimizer.step(model, gradient);
  }
};

Case adamw_case(std::int64_t width, int blocks) {
  const auto prepare = [=](int threads) {
    const auto run =
        std::make_shared<Stepping>(Stepping{trained_layers(width, blocks, 0), trained_layers(width, blocks, 1000)});
    // The first step moves each entry by the rate, against its gradient.
    const auto expected = run->model[0].bias() * (1 - 1e-5) - 1e-3;
    run->step();
    check("Axial", to_vector(run->model[0].bias()), to_vector(expected), 1e-6);
    std::vector sides{side("Axial", [=] { run->step(); })};
    add_python_sides(sides, threads, "adamw\t" + std::to_string(width) + '\t' + std::to_string(blocks));
    return sides;
  };
  return {"clip and AdamW, " + std::to_string(6 * blocks) + " layers of width " + std::to_string(width),
          prepare,
          {{"PyTorch", 1}}};
}

}  // namespace

void add_optimizers(Cases& cases) {
  cases.push_back(adamw_case(128, 8));
  cases.push_back(adamw_case(256, 2));
}

}  // namespace bench
