#pragma once

#include "common/settings.hpp"

namespace examples::tokens {

/// The steps of the stage `key`, such as "normalizer", in order. A stage is missing, one step, or a "Sequence" that
/// has more of them under `list_key`.
inline std::vector<Settings> steps_of(const Settings& owner, const std::string& key, const std::string& list_key) {
  if (!owner.has(key)) return {};
  const Settings stage = owner.at(key);
  if (stage.get<std::string>("type") != "Sequence") return {stage};
  std::vector<Settings> steps;
  const Settings list = stage.at(list_key);
  for (const std::string& place : list.keys()) {
    for (Settings& step : steps_of(list, place, list_key)) steps.push_back(std::move(step));
  }
  return steps;
}

}  // namespace examples::tokens
