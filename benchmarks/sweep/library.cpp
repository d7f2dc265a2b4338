// The functions that sweep.py calls. Axial then shares a process with PyTorch, and so its operands and its threads.
#include <chrono>
#include <nlohmann/json.hpp>

#include "suite.hpp"

namespace sweep {
namespace {

using nlohmann::json;

Suite suite;
Result last_result;

json described(const Result& result) {
  json axes = json::array();
  for (int axis = 0; axis < result.dims.rank(); ++axis) {
    const auto& info = result.dims.info(axis);
    axes.push_back({{"size", result.dims.size(axis)},
                    {"stride", result.strides[axis]},
                    {"lengths", reinterpret_cast<std::uintptr_t>(result.dims.lengths(axis))},
                    {"parents", std::vector(info.parents, info.parents + info.parent_count)}});
  }
  return {{"data", reinterpret_cast<std::uintptr_t>(result.data)},
          {"type", axial::detail::kernels::name_of(result.type)},
          {"axes", axes}};
}

json prepare(const json& request) {
  const std::map<std::string, Suite (*)(const Sizes&)> orders{
      {"btc", batch_major}, {"tbc", time_major}, {"bct", channels_first}};
  suite = orders.at(request["order"])({request["lengths"], request["time"], request["channels"]});
  json names = json::array();
  for (const auto& entry : suite) names.push_back(entry.first);
  return names;
}

json answer(const json& request) {
  if (request.contains("order")) return prepare(request);
  const Work& work = suite.at(request["work"]);
  if (!request.contains("runs")) {
    work(&last_result);
    return described(last_result);
  }
  const int runs = request["runs"];
  const auto start = std::chrono::steady_clock::now();
  for (int run = 0; run < runs; ++run) work(nullptr);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace
}  // namespace sweep

/// Takes JSON, and gives JSON that lasts until the next call, as does the memory that it points to.
/// - `{order, lengths, time, channels}` makes the operands, and gives the names of all work.
/// - `{work}` runs that, and describes its result.
/// - `{work, runs}` gives the seconds that so many runs take.
extern "C" __attribute__((visibility("default"))) const char* ask(const char* request) {
  static std::string reply;
  try {
    reply = nlohmann::json{{"answer", sweep::answer(nlohmann::json::parse(request))}}.dump();
  } catch (const std::exception& error) {
    reply = nlohmann::json{{"error", error.what()}}.dump();
  }
  return reply.c_str();
}
