// JSON that a file may hold, whatever it holds.
#pragma once

#include <nlohmann/json.hpp>

#include "array.hpp"

namespace axial::detail::io {

using nlohmann::json;

/// The limit of the safetensors format.
inline constexpr std::size_t longest_json = 100'000'000;

/// A parsed object. The library's own destructor allocates, and would end the program where memory has run out, so
/// this empties the tree from its leaves first.
class JsonObject {
 public:
  /// Throws unless `text` is an object. Messages call it `what`.
  JsonObject(const std::string& where, const std::string& what, std::string_view text);
  JsonObject(const JsonObject&) = delete;
  JsonObject& operator=(const JsonObject&) = delete;
  ~JsonObject();

  const json& operator*() const { return root_; }
  const json* operator->() const { return &root_; }

 private:
  JsonObject() = default;

  json root_;
};

/// Throws `json::type_error` unless `text` is UTF-8.
std::string json_string(std::string_view text);
std::string json_list(const std::vector<std::int64_t>& numbers);

/// Adds an `item` to the text of a list or object that is still open.
void append_item(std::string& open, const std::string& item);

std::int64_t count_in(const std::string& where, const std::string& field, const json& value);
/// The list of sizes that is `field` of `entry`.
std::vector<std::int64_t> counts_in(const std::string& where, const json& entry, const std::string& field);

/// What Axial records of a tensor's axes; docs/files.md gives the format.
std::string axes_to_json(const std::vector<StoredAxis>& axes);
std::vector<StoredAxis> axes_from_json(const std::string& where, const json& record,
                                       const std::vector<std::int64_t>& sizes);

}  // namespace axial::detail::io
