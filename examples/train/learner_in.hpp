// A step of training, in any space.
#pragma once

#include <axial/grad.hpp>
#include <cmath>

#include "learner.hpp"
#include "search.hpp"

namespace train {

struct Step : Dynamic {};

/// The tensors of a checkpoint.
template <class Space>
struct State {
  BOOST_HANA_DEFINE_STRUCT(State, (Model<Space>, model), (optim::AdamW<Model<Space>>, optimizer), (Data<Step>, losses));
};

template <class Space>
State<Space> first_state(const Alphabets& alphabets, const Recipe& recipe) {
  optim::AdamWOptions options;
  options.rate = optim::warmup_cosine(recipe.peak_rate, recipe.warmup_steps(), recipe.steps, /*last=*/0);
  options.beta1 = recipe.beta1;
  options.beta2 = recipe.beta2;
  options.epsilon = recipe.epsilon;
  options.weight_decay = recipe.weight_decay;
  const Model<Space> model = to<Space>(untrained_model(alphabets, recipe.seed));
  return {model, optim::AdamW<Model<Space>>(model, options), {}};
}

template <class Space>
class LearnerIn : public Learner {
 public:
  LearnerIn(const Alphabets& alphabets, const Recipe& recipe, dist::Mesh<Ranks> mesh)
      : mesh_(std::move(mesh)), recipe_(recipe), state_(first_state<Space>(alphabets, recipe)) {}

  void learn(const Examples& batch) override {
    auto& [model, optimizer, saved_losses] = state_;
    const Examples own = batch.part(mesh_.rank(), mesh_.size());
    const auto letters = ragged<Letter, Spelling, Space>(own.letters);
    const auto phonemes = ragged<Phoneme, Time, Space>(own.phonemes);
    auto [loss, share] = value_and_grad([&](const auto&... arguments) { return loss_of(mesh_, arguments...); }, model,
                                        letters, phonemes, recipe_.label_smoothing);
    auto gradient = all_reduce(mesh_, std::move(share));
    const double norm = item(clip_by_global_norm(gradient, recipe_.largest_norm));
    if (!std::isfinite(norm))
      throw std::runtime_error("the gradient of step " + std::to_string(losses_.size() + 1) + " is not finite");
    optimizer.step(model, gradient);
    losses_.push_back(item(loss));
  }

  const std::vector<float>& losses() const override { return losses_; }

  std::vector<Symbols> pronounce(const std::vector<Symbols>& words) const override {
    const auto said = search(state_.model, ragged<Letter, Spelling, Space>(words));
    std::vector<Symbols> phonemes(words.size());
    for (const auto word : indices<Asked>(said)) {
      for (const auto turn : indices<Turn>(said)) {
        if (said(turn, word) != boundary) phonemes[word.value].push_back(said(turn, word).value);
      }
    }
    return phonemes;
  }

  void save(const std::string& path, const Settings& settings) override {
    state_.losses = from_values(Shape<Step>{Size<Step>{losses_.size()}}, losses_);
    dist::save_parameters(mesh_, path, state_, {}, settings);
  }

  void load(const std::string& path) override {
    if (mesh_.rank() == 0) load_parameters(state_, path);
    const auto steps = item(broadcast(mesh_, full<std::int64_t>(Shape<>{}, size<Step>(state_.losses))));
    if (mesh_.rank() > 0) state_.losses = zeros(Shape<Step>{Size<Step>{steps}});
    state_ = broadcast(mesh_, std::move(state_));
    losses_ = to_vector(state_.losses);
  }

  void load_only_the_model(const std::string& path) override {
    const Naming naming{[](const std::string& name) { return "model." + name; }, {"optimizer", "losses"}};
    if (mesh_.rank() == 0) load_parameters(state_.model, path, naming);
    state_.model = broadcast(mesh_, std::move(state_.model));
  }

 private:
  dist::Mesh<Ranks> mesh_;
  Recipe recipe_;
  State<Space> state_;
  std::vector<float> losses_;
};

}  // namespace train
