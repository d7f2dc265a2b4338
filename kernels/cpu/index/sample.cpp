// `sample`: a thread takes whole rows, and sums their weights by blocks.
#include "simd/sample.hpp"

#include <numeric>

#include "common/sampling.hpp"
#include "memory.hpp"
#include "move.hpp"
#include "threads.hpp"

namespace axial::detail::kernels::cpu {
namespace {

/// A row for `draw_token`, in the type `T` in which it is computed.
template <class T>
class BlockedLogits {
 public:
  BlockedLogits(const DrawTokens& call, const SampleRow& row)
      : length_(row.length),
        blocks_(divide_up(length_, logit_block)),
        logits_(blocks_ * logit_block),
        weights_(blocks_ * logit_block),
        sums_(blocks_) {
    if (length_ == 0) return;
    move_run(logits_.data(), type_of<T>, 1, address(call.logits, row.logits), call.logits.type,
             call.logits.strides[call.axis], length_);
    std::fill(logits_.data() + length_, logits_.data() + blocks_ * logit_block, impossible_logit<T>);
  }

  Rank<T> best() const {
    std::int64_t position = 0;
    const Domain line{1, {{length_, nullptr, nullptr, 0}}};
    run(Reduce{
        Reduction::argmax, line, axis_bit(0), {}, {&position, Type::i64, {}}, {logits_.data(), type_of<T>, {1}}});
    return {logits_[position], position};
  }

  void weigh(T largest, T scale) { sample_loops<T>().weigh(weights_.data(), logits_.data(), blocks_, largest, scale); }

  T bound_for(std::int64_t k) const { return sample_loops<T>().bound_for(logits_.data(), blocks_, k); }

  double weight_before(const Rank<T>& rank) {
    rank_ = rank;
    // Equal logits count up to the rank's own position, so its block is taken one by one.
    const std::int64_t own = std::min(rank.position / logit_block, blocks_ - 1);
    sum_blocks(0, own, true);
    const Block block = weights_in(own);
    sums_[own] = std::accumulate(block.begin(), block.end(), 0.0);
    sum_blocks(own + 1, blocks_, false);
    return std::accumulate(sums_.data(), sums_.data() + blocks_, 0.0);
  }

  Rank<T> token_at(double target) const {
    const std::int64_t block = weight_at(sums_.data(), blocks_, target);
    const std::int64_t position = block * logit_block + weight_at(weights_in(block).data(), logit_block, target);
    return {logits_[position], position};
  }

 private:
  using Block = std::array<double, logit_block>;

  void sum_blocks(std::int64_t begin, std::int64_t end, bool takes_equal) {
    sample_loops<T>().sum_above(sums_.data() + begin, weights_.data() + begin * logit_block,
                                logits_.data() + begin * logit_block, end - begin, rank_.logit, takes_equal);
  }

  /// Those of the tokens before the rank, and 0 for the others.
  Block weights_in(std::int64_t block) const {
    Block kept{};
    const std::int64_t first = block * logit_block;
    for (std::int64_t i = first; i < std::min(first + logit_block, length_); ++i)
      kept.data()[i - first] = rank_.is_behind(logits_[i], i) ? weights_[i] : 0;
    return kept;
  }

  std::int64_t length_;
  std::int64_t blocks_;
  Scratch<T> logits_;
  Scratch<T> weights_;
  Scratch<double> sums_;
  Rank<T> rank_{};
};

}  // namespace

BadRow run(const DrawTokens& call) {
  const std::vector<SampleRow> rows = list_rows(call);
  const auto count = static_cast<std::int64_t>(rows.size());
  const auto* const steps = static_cast<const std::int64_t*>(call.steps.data);
  std::vector<RowFlaw> flaws(rows.size());
  const int threads = threads_for(4 * static_cast<double>(count * (call.domain.axes[call.axis].size + logit_block)));
  with_computed_float(call.logits.type, [&](auto zero) {
    using T = decltype(zero);
    parallel_for(threads, count, [&](std::int64_t i) {
      const SampleRow& row = rows.data()[i];
      BlockedLogits<T> logits(call, row);
      const Token token = draw_token<T>(logits, row, steps ? steps[row.steps] : 0);
      static_cast<std::int64_t*>(call.out.data)[row.out] = token.position;
      flaws.data()[i] = token.flaw;
    });
  });
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (flaws[i] != RowFlaw::none) return {flaws[i], rows[i].out};
  }
  return {};
}

}  // namespace axial::detail::kernels::cpu
