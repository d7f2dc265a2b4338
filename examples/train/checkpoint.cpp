#include "checkpoint.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <axial/io.hpp>
#include <charconv>

#include "common/files.hpp"

namespace train {
namespace {

/// The shortest text that reads back as the same number.
template <class Number>
std::string exact(Number number) {
  char text[32];
  return {text, std::to_chars(text, text + sizeof text, number).ptr};
}

Settings model_settings() {
  return {{"width", exact(width)},
          {"heads", exact(head_count)},
          {"inner_width", exact(inner_width)},
          {"encoder_layers", exact(encoder_layers)},
          {"decoder_layers", exact(decoder_layers)}};
}

}  // namespace

Settings settings_of(const Dictionary& dictionary, const Recipe& recipe) {
  Settings settings{{"dictionary", dictionary.fingerprint},
                    {"letters", dictionary.alphabets.letters.text()},
                    {"phonemes", dictionary.alphabets.phonemes.text()},
                    {"longest_word", exact(dictionary.alphabets.longest_word)},
                    {"steps", exact(recipe.steps)},
                    {"seed", exact(recipe.seed)},
                    {"batch_size", exact(recipe.batch_size)},
                    {"warmup_steps", exact(recipe.warmup_steps())},
                    {"peak_rate", exact(recipe.peak_rate)},
                    {"beta1", exact(recipe.beta1)},
                    {"beta2", exact(recipe.beta2)},
                    {"epsilon", exact(recipe.epsilon)},
                    {"weight_decay", exact(recipe.weight_decay)},
                    {"label_smoothing", exact(recipe.label_smoothing)},
                    {"largest_norm", exact(recipe.largest_norm)}};
  settings.merge(model_settings());
  return settings;
}

SavedSettings::SavedSettings(std::string path) : path_(std::move(path)) {
  if (!std::filesystem::exists(path_)) {
    throw std::runtime_error("there is no checkpoint " + path_ +
                             ". Run ./dev train first, or name the folder of a run with --out");
  }
  const axial::SafeTensors file(path_);
  settings_ = file.metadata();
  if (file.contains("losses") && file.sizes("losses").size() == 1) steps_done_ = file.sizes("losses")[0];
}

Recipe SavedSettings::recipe() const {
  Recipe recipe;
  recipe.steps = number("steps");
  recipe.seed = number("seed");
  return recipe;
}

Alphabets SavedSettings::alphabets() const {
  return {Alphabet(text("letters")), Alphabet(text("phonemes")), number("longest_word")};
}

void SavedSettings::require(const Settings& wanted) const {
  std::string differences;
  for (const auto& [name, value] : wanted) {
    if (text(name) != value)
      differences.append("\n  " + name).append(": " + text(name)).append(" there, " + value + " here");
  }
  if (!differences.empty()) throw std::runtime_error(path_ + " is from a run with other settings:" + differences);
}

void SavedSettings::require_this_model() const { require(model_settings()); }

const std::string& SavedSettings::text(const std::string& name) const {
  const auto found = settings_.find(name);
  if (found == settings_.end())
    throw std::runtime_error(path_ + " is no checkpoint of this program: it lacks the setting " + name);
  return found->second;
}

std::uint64_t SavedSettings::number(const std::string& name) const {
  const std::string& digits = text(name);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || *end != '\0') throw std::runtime_error(path_ + ": " + name + " is no number: " + digits);
  return value;
}

FolderLock::FolderLock(const std::string& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw std::runtime_error("cannot make the folder " + folder + ": " + error.message());
  descriptor_ = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor_ < 0) throw std::runtime_error(folder + ": " + examples::errno_text());
  // A file system without locks fails in other ways, and is no reason to stop.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(descriptor_);
    throw std::runtime_error("another run is training in " + folder + ". Name another folder with --out");
  }
}

FolderLock::~FolderLock() { close(descriptor_); }

}  // namespace train
