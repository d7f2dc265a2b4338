// The decoder in any space, with caches of any element type.
#pragma once

#include <algorithm>
#include <functional>

#include "common/precision.hpp"
#include "decoder.hpp"
#include "weights.hpp"

namespace chat {

template <class Space, class T>
class DecoderIn : public Decoder {
 public:
  /// It reads prompts in chunks of at least `chunk` tokens. A large model takes longer ones, while their temporaries
  /// are small beside its weights.
  DecoderIn(const Checkpoint& checkpoint, const DecoderOptions& options, std::size_t chunk)
      : model_(load_model<Space>(options.job.mesh, checkpoint, options.format)),
        vocabulary_{dist::size<Vocab>(model_.mesh, model_.words.shape())},
        heads_{size<Own<Keys>>(model_.layers.front().attention.key.shape()) / model_.config.depth.value},
        penalty_(static_cast<float>(options.repetition_penalty)),
        chunk_(chunk) {
    usage_.weight_bytes = weight_bytes(model_);
    usage_.format = model_.layers.front().attention.query.format();
    const std::int64_t token_bytes = 4 * (3 * model_.config.inner + 8 * model_.config.hidden);
    const std::int64_t all_bytes = item(all_reduce(model_.mesh, full<std::int64_t>(Shape<>{}, usage_.weight_bytes)));
    while (chunk_ < 512 && 100 * static_cast<std::int64_t>(chunk_) * token_bytes < all_bytes) chunk_ *= 2;
  }

  int join(const Tokens& prompt, const SampleOptions& sampling) override {
    if (rows_.empty()) return resume(prompt, sampling);
    step_ = nullptr;
    Caches own = caches_for(prompt);
    Row row = read({prompt, sampling}, 0, own);
    make_room(prompt.size(), rows_.size() + 1);
    for (std::size_t i = 0; i < own.size(); ++i) caches_[i].add_rows(std::exchange(own[i], {}));
    return rows_.emplace_back(std::move(row)).tokens.back();
  }

  int resume(const Tokens& prompt, const SampleOptions& sampling) override {
    step_ = nullptr;
    std::int64_t known = 0;
    if (rows_.size() == 1) {
      // The row has not read its latest token. The prompt's last one is read in any case, for its logits.
      const Tokens& old = rows_.front().tokens;
      known = std::mismatch(old.begin(), old.end() - 1, prompt.begin(), prompt.end() - 1).first - old.begin();
      for (auto& cache : caches_) cache.truncate(known);
    } else {
      caches_.clear();
      caches_ = caches_for(prompt);
    }
    make_room(prompt.size(), 1);
    rows_ = {read({prompt, sampling}, static_cast<std::size_t>(known), caches_)};
    return rows_.front().tokens.back();
  }

  void leave(const std::vector<std::int64_t>& rows) override {
    step_ = nullptr;
    for (auto& cache : caches_) cache.drop_rows(rows);
    for (const std::int64_t row : rows) rows_[static_cast<std::size_t>(row)].tokens.clear();
    rows_.erase(std::remove_if(rows_.begin(), rows_.end(), [](const Row& row) { return row.tokens.empty(); }),
                rows_.end());
  }

  Tokens step() override {
    if (rows_.empty()) return {};
    if (!step_ || room_for(longest()) > caches_.front().capacity()) prepare_step();
    step_();
    Tokens drawn;
    for (const Index<Vocab> id : to_vector(latest_)) drawn.push_back(static_cast<int>(id.value));
    for (std::size_t i = 0; i < rows_.size(); ++i) rows_[i].tokens.push_back(drawn[i]);
    return drawn;
  }

  void undo(std::int64_t steps) override {
    step_ = nullptr;
    std::vector<std::int64_t> lengths;
    for (Row& row : rows_) {
      row.tokens.erase(row.tokens.end() - steps, row.tokens.end());
      lengths.push_back(static_cast<std::int64_t>(row.tokens.size()) - 1);
    }
    for (auto& cache : caches_) cache.truncate(Lengths<Time>{lengths});
  }

  double log_likelihood(const Tokens& tokens) override {
    Caches caches = caches_for(tokens);
    double total = 0;
    for (std::size_t from = 0; from + 1 < tokens.size(); from += chunk_) {
      const std::size_t to = std::min(from + chunk_, tokens.size() - 1);
      const auto scores =
          dist::log_softmax<Vocab>(model_.mesh, model_.logits(model_(ids_of(tokens, from, to), caches)));
      total += item(sum<AllAxes>(dist::gather(model_.mesh, scores, ids_of(tokens, from + 1, to + 1))));
    }
    return total;
  }

  const Usage& usage() const override { return usage_; }

 protected:
  /// Turns the work of a step into what is called for each step, until the batch changes.
  virtual std::function<void()> prepared(std::function<void()> work) const { return work; }

 private:
  using Caches = std::vector<Cache<Space, T>>;
  using Scores = Tensor<float, Space, Batch, Vocab>;

  struct Row {
    Tokens tokens;
    SampleOptions sampling;
  };

  static Ids<Space> ids_of(const Tokens& tokens, std::size_t from, std::size_t to) {
    std::vector<Index<Vocab>> ids;
    for (std::size_t i = from; i < to; ++i) ids.emplace_back(tokens[i]);
    const Shape<Batch, Time> shape{Size<Batch>{1}, Size<Time>{static_cast<std::int64_t>(to - from)}};
    return from_values<Index<Vocab>, Space>(shape, ids);
  }

  std::size_t longest() const {
    std::size_t most = 0;
    for (const Row& row : rows_) most = std::max(most, row.tokens.size());
    return most;
  }

  /// Room for a whole context can take more memory than the weights, so the caches double as they fill.
  std::int64_t room_for(std::size_t tokens) const {
    std::size_t room = 256;
    while (room < tokens) room *= 2;
    return std::min(static_cast<std::int64_t>(room), model_.config.context);
  }

  Caches caches_for(const Tokens& row) const {
    Caches caches(model_.layers.size());
    for (auto& cache : caches)
      cache = Cache<Space, T>({Size<Batch>{1}, Size<Time>{room_for(row.size())}, heads_, model_.config.depth});
    return caches;
  }

  void make_room(std::size_t tokens, std::size_t rows) {
    for (auto& cache : caches_) cache.reserve(room_for(tokens));
    const auto slots = caches_.front().capacity() * static_cast<std::int64_t>(rows * caches_.size());
    const std::int64_t slot_bytes = 2 * heads_.value * model_.config.depth.value * std::int64_t{sizeof(T)};
    usage_.cache_bytes = std::max(usage_.cache_bytes, slots * slot_bytes);
  }

  /// The repetition penalty for each token that a row has, and else 1.
  Scores penalties_of(const std::vector<Row>& rows) const {
    if (penalty_ == 1) return {};
    auto all = ones(Shape<Batch, Vocab>{Size<Batch>{static_cast<std::int64_t>(rows.size())}, vocabulary_});
    for (const Index<Batch> row : indices<Batch>(all)) {
      for (const int token : rows[static_cast<std::size_t>(row.value)].tokens)
        all.at(row, Index<Vocab>{token}) = penalty_;
    }
    return examples::in_space<Space>(std::move(all));
  }

  /// A draw's random number depends on its seed and on its position in the row.
  auto draw(const States<Space>& states, const Caches& caches, const std::vector<SampleOptions>& sampling,
            const Scores& penalties) const {
    Scores logits = all_gather<Vocab>(model_.mesh, model_.logits(last<Time>(states)));
    if (penalty_ != 1) logits = eval(where(lazy(logits) < 0, lazy(logits) * penalties, lazy(logits) / penalties));
    // Ranks on other processors may round a draw differently.
    return broadcast(model_.mesh, sample<Vocab>(logits, sampling, caches.front().lengths_tensor()));
  }

  /// Reads the row's tokens from `from` on, and adds the next one. No other row takes part, so none can change how the
  /// prompt is cut or rounded.
  Row read(Row row, std::size_t from, Caches& caches) {
    usage_.prompt_tokens += row.tokens.size() - from;
    States<Space> states;
    for (; from < row.tokens.size(); from += chunk_)
      states = model_(ids_of(row.tokens, from, std::min(from + chunk_, row.tokens.size())), caches);
    const auto next = to_vector(draw(states, caches, {row.sampling}, penalties_of({row})));
    row.tokens.push_back(static_cast<int>(next.front().value));
    return row;
  }

  /// All that a step reads and writes stays in the model's space, and in place.
  void prepare_step() {
    step_ = nullptr;
    make_room(longest(), rows_.size());
    std::vector<Index<Vocab>> latest;
    std::vector<SampleOptions> sampling;
    for (const Row& row : rows_) {
      latest.emplace_back(row.tokens.back());
      sampling.push_back(row.sampling);
    }
    const Shape<Batch, Time> shape{Size<Batch>{static_cast<std::int64_t>(rows_.size())}, Size<Time>{1}};
    latest_ = from_values<Index<Vocab>, Space>(shape, latest);
    penalties_ = penalties_of(rows_);
    step_ = prepared([this, sampling] {
      assign(latest_, draw(model_(latest_, caches_), caches_, sampling, penalties_));
      if (penalty_ != 1) assign(penalties_, scatter(penalties_, latest_, full_like<float>(latest_, penalty_)));
    });
  }

  Model<Space> model_;
  Size<Vocab> vocabulary_;
  Size<Own<Heads>> heads_;
  float penalty_;
  std::size_t chunk_;
  std::vector<Row> rows_;
  Caches caches_;
  Usage usage_;
  Ids<Space> latest_;
  Scores penalties_;
  /// Empty from a change of the batch to the next step.
  std::function<void()> step_;
};

}  // namespace chat
