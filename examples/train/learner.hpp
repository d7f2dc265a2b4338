// A model with its optimiser, in whichever space it runs.
#pragma once

#include <map>
#include <memory>

#include "batches.hpp"
#include "common/ranks.hpp"

namespace train {

using examples::Job;

/// The text that a checkpoint holds beside its tensors.
using Settings = std::map<std::string, std::string>;

/// Each rank has one, with the same weights. All ranks make each call together, but for those that are const.
class Learner {
 public:
  virtual ~Learner() = default;

  /// One step, of which this rank does its part. Throws `std::runtime_error`, and changes nothing, if the gradient is
  /// not finite.
  virtual void learn(const Examples& batch) = 0;
  /// That of each step so far.
  virtual const std::vector<float>& losses() const = 0;

  /// The likeliest phonemes of each word.
  virtual std::vector<Symbols> pronounce(const std::vector<Symbols>& words) const = 0;

  /// The model, the optimiser and the losses. The file is replaced in one step. Only the first rank opens it.
  virtual void save(const std::string& path, const Settings& settings) = 0;
  virtual void load(const std::string& path) = 0;
  virtual void load_only_the_model(const std::string& path) = 0;
};

/// Both start from the same weights.
std::unique_ptr<Learner> host_learner(const Alphabets& alphabets, const Recipe& recipe, const Job& job = {});
std::unique_ptr<Learner> cuda_learner(const Alphabets& alphabets, const Recipe& recipe, const Job& job = {});

}  // namespace train
