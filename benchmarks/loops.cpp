// One loop over a ragged batch, through `span()` and on raw pointers. costs.py counts their instructions.
#include <axial/axial.hpp>

using namespace axial;

struct Channel : Dynamic {};

extern "C" [[gnu::noinline]] void through_span(Span<float, Batch, Time, Channel> y,
                                               Span<const float, Batch, Time, Channel> x,
                                               Span<const float, Channel> gain) {
  for (const auto b : x.indices<Batch>()) {
    for (const auto t : x.indices<Time>(b)) {
      for (const auto c : x.indices<Channel>()) y(b, t, c) = x(b, t, c) * gain(c) + 1;
    }
  }
}

extern "C" [[gnu::noinline]] void on_pointers(float* y, const float* x, const float* gain, const std::int64_t* counts,
                                              std::int64_t batch, std::int64_t time, std::int64_t channels) {
  for (std::int64_t b = 0; b < batch; ++b) {
    for (std::int64_t t = 0; t < counts[b]; ++t) {
      for (std::int64_t c = 0; c < channels; ++c)
        y[(b * time + t) * channels + c] = x[(b * time + t) * channels + c] * gain[c] + 1;
    }
  }
}

int main() {
  const auto x =
      random_normal(Shape<Batch, Time, Channel>{Size<Batch>{4}, Lengths<Time>{90, 13, 57, 100}, Size<Channel>{77}}, 1);
  const auto gain = random_normal(Shape<Channel>{x.shape()}, 2);
  auto ours = zeros_like(x);
  auto theirs = zeros_like(x);
  through_span(ours.span(), x.span(), gain.span());
  on_pointers(theirs.data(), x.data(), gain.data(), lengths<Time>(x).data(), size<Batch>(x), size<Time>(x),
              size<Channel>(x));
  return to_vector(ours) == to_vector(theirs) ? 0 : 1;
}
