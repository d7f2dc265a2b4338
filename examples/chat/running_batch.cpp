#include "running_batch.hpp"

#include <algorithm>
#include <chrono>

namespace chat {
namespace {

template <class Work>
auto timed(double& seconds, Work work) {
  const auto start = std::chrono::steady_clock::now();
  auto result = work();
  seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return result;
}

}  // namespace

RunningBatch::RunningBatch(Decoder& decoder, std::set<int> ends, std::int64_t context)
    : decoder_(decoder), ends_(std::move(ends)), context_(static_cast<std::size_t>(context)) {}

void RunningBatch::join(Request request) {
  drop_ended();
  const int first = timed(prompt_seconds_, [&] { return decoder_.join(request.prompt, request.sampling); });
  take(rows_.emplace_back(Row{std::move(request)}), first);
}

void RunningBatch::resume(Request request) {
  const int first = timed(prompt_seconds_, [&] { return decoder_.resume(request.prompt, request.sampling); });
  rows_.clear();
  take(rows_.emplace_back(Row{std::move(request)}), first);
}

void RunningBatch::step() {
  drop_ended();
  const Tokens drawn = timed(steps_.seconds, [&] { return decoder_.step(); });
  steps_.tokens += drawn.size();
  for (std::size_t i = 0; i < drawn.size(); ++i) take(rows_[i], drawn[i]);
}

std::size_t RunningBatch::size() const {
  return static_cast<std::size_t>(
      std::count_if(rows_.begin(), rows_.end(), [](const Row& row) { return !row.has_ended; }));
}

void RunningBatch::take(Row& row, int token) {
  const auto end = [&](Ending why) {
    row.has_ended = true;
    row.request.on_end(why);
  };
  if (ends_.count(token) > 0) return end(Ending::by_model);
  row.request.on_token(token);
  if (++row.drawn >= row.request.most_tokens) return end(Ending::token_limit);
  if (row.request.prompt.size() + row.drawn > context_) end(Ending::full_context);
}

void RunningBatch::drop_ended() {
  std::vector<std::int64_t> ended;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    if (rows_[i].has_ended) ended.push_back(static_cast<std::int64_t>(i));
  }
  if (ended.empty()) return;
  decoder_.leave(ended);
  rows_.erase(std::remove_if(rows_.begin(), rows_.end(), [](const Row& row) { return row.has_ended; }), rows_.end());
}

}  // namespace chat
