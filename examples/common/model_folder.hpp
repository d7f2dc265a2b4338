// A model's folder, as Hugging Face's libraries save it.
#pragma once

#include <string>

#include "settings.hpp"

namespace axial {
class SafeTensors;
}

namespace examples {

/// All errors are `std::runtime_error`s that name the file.
class ModelFolder {
 public:
  /// Throws if `path` is no folder.
  explicit ModelFolder(std::string path);

  const std::string& path() const { return path_; }
  std::string path_of(const std::string& name) const;
  bool has(const std::string& name) const;

  /// A whole file, such as chat_template.jinja.
  std::string text(const std::string& name) const;

  /// A JSON file, such as config.json.
  Settings settings(const std::string& name) const;
  /// The same, but a missing file has no keys.
  Settings optional_settings(const std::string& name) const;

  /// model.safetensors, or its shards. It refuses a folder whose model is more than those plain weights: one with an
  /// adapter, a scheme of quantisation or Python code of its own.
  axial::SafeTensors weights() const;

 private:
  std::string path_;
};

/// Refuses a `config` whose `key` states another number of layers than `weights` has under `prefix`, as in
/// "encoder.layer.".
void check_layer_count(const Settings& config, const std::string& key, const axial::SafeTensors& weights,
                       const std::string& prefix);

}  // namespace examples
