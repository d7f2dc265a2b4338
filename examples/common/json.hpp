#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace examples {

/// Sees each finished value with the keys that lead to it, where "" stands for a place in an array. If it returns true,
/// the value is left out of the tree.
using TakeJson = std::function<bool(const std::vector<std::string>& keys, const nlohmann::json& value)>;

/// Reads a file in pieces, so that only what `take` leaves is ever in memory. Errors name the file.
nlohmann::json read_json(const std::string& path, const TakeJson& take = {});

}  // namespace examples
