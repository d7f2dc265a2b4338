// The examples of docs/optimizers.md.
#include <axial/grad.hpp>

#include "manual.hpp"
#include "support/temporary_file.hpp"

namespace manual::optimizers {

using Model = nn::Linear<Column, Row>;

struct Checkpoint {
  BOOST_HANA_DEFINE_STRUCT(Checkpoint, (Model, model), (optim::AdamW<Model>, optimizer));
};

TEST_CASE("the manual's loop trains a layer, and its checkpoint loads") {
  const auto loss_of = [](const auto& layer, const auto& x) {
    const auto miss = layer(x) - 1;
    return mean<Row>(miss * miss);
  };
  const auto batch = from_values(Shape<Column>{}, {1, 2, 3});
  Model model(zeros(Shape<Row, Column>{}));

  optim::AdamWOptions options;
  options.rate = optim::warmup_cosine(0.05, 10, 200);
  options.without_decay = [](const std::string& path) { return path.find("bias") != std::string::npos; };
  optim::AdamW<Model> optimizer(model, options);
  while (optimizer.steps() < 200) {
    auto [loss, gradient] = value_and_grad(loss_of, model, batch);
    clip_by_global_norm(gradient, 1.0);
    optimizer.step(model, gradient);
  }

  CHECK(item(loss_of(model, batch)) < 1e-6);
  const TemporaryFile temporary("");
  const std::string& file = temporary.path();
  const Model fresh(zeros(Shape<Row, Column>{}));

  save_parameters(file, Checkpoint{model, optimizer});

  Checkpoint resumed{fresh, optim::AdamW<Model>(fresh, options)};
  load_parameters(resumed, file);

  CHECK(resumed.optimizer.steps() == 200);
  CHECK(to_vector(resumed.model(batch)) == to_vector(model(batch)));
}

}  // namespace manual::optimizers
