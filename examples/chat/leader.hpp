// The first rank talks to the user. The others only repeat its calls of the decoder, on their shares of the model.
#pragma once

#include <functional>

#include "decoder.hpp"

namespace chat {

using MakeDecoder = std::function<std::unique_ptr<Decoder>()>;

/// The bytes that a rank takes.
struct Memory {
  std::int64_t weights = 0;
  std::int64_t cache = 0;
  /// The most that its process has had.
  std::int64_t resident = 0;
};

/// The decoder of the first rank, which tells the others each call.
class Leader : public Decoder {
 public:
  explicit Leader(const examples::Job& job) : mesh_(job.mesh) {}

  /// Makes all ranks read their weights. All calls but the next two need that.
  void load(const MakeDecoder& make);
  bool has_loaded() const { return own_ != nullptr; }
  /// Lets the others return from `follow`.
  void dismiss() const;

  /// That of each rank.
  std::vector<Memory> memory() const;

  int join(const Tokens& prompt, const SampleOptions& sampling) override;
  int resume(const Tokens& prompt, const SampleOptions& sampling) override;
  void leave(const std::vector<std::int64_t>& rows) override;
  Tokens step() override;
  void undo(std::int64_t steps) override;
  double log_likelihood(const Tokens& tokens) override;
  const Usage& usage() const override { return own_->usage(); }

 private:
  dist::Mesh<examples::Ranks> mesh_;
  std::unique_ptr<Decoder> own_;
};

/// What each other rank does, until it is dismissed.
void follow(const examples::Job& job, const MakeDecoder& make);

}  // namespace chat
