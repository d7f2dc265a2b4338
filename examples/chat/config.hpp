// The sizes and settings of a model, from its config.json or from the keys of its GGUF file.
#pragma once

#include <axial/nn.hpp>
#include <vector>

#include "common/settings.hpp"

namespace axial {
class Gguf;
}

namespace chat {

using namespace axial;

struct Vocab : Dynamic {};
struct Hidden : Dynamic, FeatureRole {};
struct Inner : Dynamic, FeatureRole {};
/// Each head of keys and values serves a group of queries.
struct Heads : Dynamic {};
struct Group : Dynamic {};
struct Depth : Dynamic {};
/// The heads side by side.
struct Queries : Dynamic, FeatureRole {};
struct Keys : Dynamic, FeatureRole {};

using Tokens = std::vector<int>;

struct Config {
  std::int64_t hidden = 0;
  std::int64_t inner = 0;
  Size<Heads> heads{0};
  Size<Group> group{0};
  Size<Depth> depth{0};
  /// The most positions of a sequence.
  std::int64_t context = 0;
  /// For each layer, how many of the latest positions it sees.
  std::vector<std::int64_t> windows;
  double epsilon = 0;
  RopePairs pairs = RopePairs::halves;
  RopeFrequencies frequencies;
  /// Whether the table of words also gives the logits.
  bool is_tied = false;
};

/// Both throw `std::runtime_error` for an architecture or a setting that the model cannot honour, and name it.
Config config_of(const examples::Settings& json);
Config config_of(const Gguf& file);

}  // namespace chat
