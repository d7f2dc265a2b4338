// Requests that join a decoder's batch, take a token from each step, and leave when their answer is complete.
#pragma once

#include <functional>
#include <set>

#include "decoder.hpp"

namespace chat {

enum class Ending { by_model, token_limit, full_context };

struct Request {
  /// From one token to a whole context.
  Tokens prompt;
  SampleOptions sampling;
  std::size_t most_tokens = 0;
  /// Gets each token of the answer as it is drawn, but not the one that ends it.
  std::function<void(int)> on_token;
  std::function<void(Ending)> on_end;
};

struct Timing {
  std::size_t tokens = 0;
  double seconds = 0;
};

class RunningBatch {
 public:
  /// Each of the `ends` ends an answer.
  RunningBatch(Decoder& decoder, std::set<int> ends, std::int64_t context);

  /// Reads the prompt, which gives the answer's first token.
  void join(Request request);
  /// The same while nothing runs. It reuses the cache of the last request, as far as the two agree.
  void resume(Request request);

  /// Gives each running request its next token.
  void step();

  /// The number of requests that have not ended.
  std::size_t size() const;

  Timing prompts() const { return {decoder_.usage().prompt_tokens, prompt_seconds_}; }
  Timing steps() const { return steps_; }

 private:
  struct Row {
    Request request;
    std::size_t drawn = 0;
    bool has_ended = false;
  };

  void take(Row& row, int token);
  void drop_ended();

  Decoder& decoder_;
  std::set<int> ends_;
  std::size_t context_;
  /// Those that have ended stay until the batch is used again, so that `resume` finds their cache.
  std::vector<Row> rows_;
  double prompt_seconds_ = 0;
  Timing steps_;
};

}  // namespace chat
