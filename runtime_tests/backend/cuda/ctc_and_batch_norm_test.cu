#include <axial/grad.hpp>
#include <cmath>

#include "support/cuda/compare.cuh"

TEST_SUITE_BEGIN("ctc_loss and BatchNorm");

namespace {

/// Labels that often repeat, and never are the last of 4 classes.
Labels<Channel, Batch, Target> spellings(const Ints& lengths) {
  const Shape<Batch, Target> shape{Size<Batch>{lengths.size()}, Lengths<Target>{lengths}};
  return poisoned(cast<Index<Channel>>(cast<std::int64_t>(random_uniform(shape, 5, 0, 3))), -9);
}

struct DampedCtc {
  template <class X, class Words>
  auto operator()(const X& x, const Words& words) const {
    const auto losses = ctc_loss(x, words, zero_infinity, per_entry);
    return sum<Batch>(log1p(losses));
  }
};

struct NormedSines {
  template <class Norm, class X>
  auto operator()(const Norm& norm, const X& x) const {
    return sum<AllAxes>(sin(norm(x, nn::Mode::training)));
  }
};

}  // namespace

TEST_CASE("ctc_loss and its gradient agree with the host, also with more labels than a block has threads") {
  const auto words = spellings({3, 0, 0, 2, 5, 4, 1});
  const Ints lengths{9, 4, 0, 0, 5, 7, 1};
  const auto losses = OF_AB(ctc_loss(a, b, per_entry));
  const auto gradient = OF_AB(grad(DampedCtc{}, a, b));
  CHECK_SAME(losses, frames(lengths, 4), words);
  CHECK_SAME(losses, frames({2}, 4), spellings({0}));
  CHECK_SAME(gradient, frames(lengths, 4), words);
  CHECK_SAME(gradient, frames({400}, 4), spellings({260}));
  CHECK_SAME(gradient, frames({}, 4), spellings({}));
  CHECK(std::isfinite(item(ctc_loss(to<Cuda>(frames({400}, 4)), to<Cuda>(spellings({260}))))));
  CHECK_THROWS_AS(losses(to<Cuda>(frames({1}, 1)), to<Cuda>(spellings({1}))), IndexError);
}

TEST_CASE("a BatchNorm updates its statistics on the device, and takes them back to the host") {
  const nn::BatchNorm<Channel> norm(Size<Channel>{3});
  const auto moved = to<Cuda>(norm);
  const auto x = frames({4, 0, 2}, 3);
  const auto expected = grad(NormedSines{}, norm, x);
  const auto found = to<Host>(grad(NormedSines{}, moved, to<Cuda>(x)));
  CHECK(mismatch(found.gain(), table(expected.gain())) == "");
  CHECK(mismatch(to<Host>(moved).running_mean(), table(norm.running_mean())) == "");
  CHECK(mismatch(to<Host>(moved).running_variance(), table(norm.running_variance())) == "");
}

TEST_SUITE_END();
