// The JSON files that describe a model.
#pragma once

#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace examples {

/// A JSON object or array, which knows where it is from. Errors are `std::runtime_error`s that name the file and the
/// key. A null counts as a missing key. The keys of an array are "0", "1" and so on.
///
/// `T` is `bool`, `std::int64_t`, `double`, `std::string`, or a `std::vector` of the last three. A single value counts
/// as a list of one.
class Settings {
 public:
  Settings(nlohmann::json value, std::string file);

  const std::string& file() const { return file_; }
  std::vector<std::string> keys() const;
  bool has(const std::string& key) const { return find(key) != nullptr; }
  /// Whether the key is there with a null, for the few settings where that differs from leaving it out.
  bool is_null(const std::string& key) const;

  /// Whether `get<T>(key)` gives a value.
  template <class T>
  bool holds(const std::string& key) const;

  template <class T>
  T get(const std::string& key) const;

  template <class T>
  T get(const std::string& key, const T& otherwise) const {
    return has(key) ? get<T>(key) : otherwise;
  }

  /// The object or array at `key`, which is empty if that is missing.
  Settings at(const std::string& key) const;
  /// The objects in the array at `key`.
  std::vector<Settings> list(const std::string& key) const;

  /// Refuses any other value than those `supported`, each written as JSON, such as "false" or "\"gelu\"". A missing
  /// key passes.
  void require(const std::string& key, const std::vector<std::string>& supported) const;

  /// Throws `FILE: "KEY" is VALUE, but WHY`.
  [[noreturn]] void refuse(const std::string& key, const std::string& why) const;

 private:
  const nlohmann::json* find(const std::string& key) const;

  std::shared_ptr<const nlohmann::json> value_;
  std::string file_;
  /// The keys that lead here, each with a dot after it.
  std::string prefix_;
};

}  // namespace examples
