#include "model_folder.hpp"

#include <axial/io/tensor_file.hpp>
#include <set>

#include "files.hpp"
#include "json.hpp"

namespace examples {

ModelFolder::ModelFolder(std::string path) : path_(std::move(path)) {
  std::error_code error;
  if (!std::filesystem::is_directory(path_, error))
    throw std::runtime_error(path_ + ": " + (error ? error.message() : "a model must be a folder, and this is a file"));
}

std::string ModelFolder::path_of(const std::string& name) const { return std::filesystem::path(path_) / name; }

// A link that leads nowhere counts, so that reading it fails and its settings are not passed over.
bool ModelFolder::has(const std::string& name) const {
  std::error_code ignored;
  return std::filesystem::exists(std::filesystem::symlink_status(path_of(name), ignored));
}

std::string ModelFolder::text(const std::string& name) const {
  const File file = open_file(path_of(name));
  std::string text;
  char piece[4096];
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0)
    text.append(piece, std::fread(piece, 1, sizeof piece, file.get()));
  if (!file || std::ferror(file.get()) != 0) throw std::runtime_error(path_of(name) + ": " + errno_text());
  return text;
}

Settings ModelFolder::settings(const std::string& name) const { return {read_json(path_of(name)), path_of(name)}; }

Settings ModelFolder::optional_settings(const std::string& name) const {
  return has(name) ? settings(name) : Settings(nlohmann::json::object(), path_of(name));
}

axial::SafeTensors ModelFolder::weights() const {
  if (has("adapter_config.json"))
    throw std::runtime_error(path_of("adapter_config.json") +
                             ": adapters are not supported. Merge it into the weights");
  const Settings config = optional_settings("config.json");
  config.require("quantization_config", {});
  config.require("auto_map", {});
  return axial::SafeTensors(path_);
}

void check_layer_count(const Settings& config, const std::string& key, const axial::SafeTensors& weights,
                       const std::string& prefix) {
  std::set<std::string> layers;
  for (const std::string& name : weights.names()) {
    if (name.rfind(prefix, 0) == 0) layers.insert(name.substr(0, name.find('.', prefix.size())));
  }
  const auto count = static_cast<std::int64_t>(layers.size());
  if (config.get(key, count) != count)
    config.refuse(key, "the weights have " + std::to_string(count) + " under \"" + prefix + '"');
}

}  // namespace examples
