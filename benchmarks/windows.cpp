// Depthwise convolutions, pools and resizing, beside a plain loop and PyTorch at its best memory format.
#include <algorithm>
#include <axial/axial.hpp>
#include <cmath>

#include "python.hpp"

namespace bench {
namespace windows {
namespace {

using namespace axial;

struct Height : Dynamic {};
struct Width : Dynamic {};
struct Channel : Dynamic {};
template <int Taps>
struct Down : Static<Taps> {};
template <int Taps>
struct Across : Static<Taps> {};

using ChannelsLast = Shape<Batch, Height, Width, Channel>;
using ChannelsFirst = Shape<Batch, Channel, Height, Width>;

struct Images {
  std::int64_t batch, height, width, channels;

  template <class S>
  S shape() const {
    return S{Size<Batch>{batch}, Size<Height>{height}, Size<Width>{width}, Size<Channel>{channels}};
  }

  std::string sizes(const std::string& between) const {
    return std::to_string(batch) + between + std::to_string(height) + between + std::to_string(width) + between +
           std::to_string(channels);
  }
};

template <class S>
constexpr bool is_last = std::is_same_v<S, ChannelsLast>;

template <class S>
std::int64_t offset_in(const Images& images, std::int64_t n, std::int64_t y, std::int64_t x, std::int64_t c) {
  return is_last<S> ? ((n * images.height + y) * images.width + x) * images.channels + c
                    : ((n * images.channels + c) * images.height + y) * images.width + x;
}

/// Writes `pixel(n, y, x, c)` in the order of `S`.
template <class S, class Pixel>
void write_pixels(float* out, const Images& images, int threads, const Pixel& pixel) {
  const std::int64_t planes = is_last<S> ? 1 : images.channels;
  const std::int64_t channels = is_last<S> ? images.channels : 1;
#pragma omp parallel for if (threads > 1)
  for (std::int64_t row = 0; row < images.batch * planes * images.height; ++row) {
    const std::int64_t n = row / images.height / planes;
    const std::int64_t plane = row / images.height % planes;
    const std::int64_t y = row % images.height;
    for (std::int64_t x = 0; x < images.width; ++x) {
      for (std::int64_t c = 0; c < channels; ++c)
        out[(row * images.width + x) * channels + c] = pixel(n, y, x, plane + c);
    }
  }
}

/// `work(x)` is Axial's way to the images `to`, and `pixel(x.data(), n, y, x, c)` the loop's.
template <class S, class Work, class Pixel>
Case image_case(const std::string& name, const std::string& request, Images from, Images to, Work work, Pixel pixel) {
  const auto prepare = [=](int threads) {
    const auto x = random_uniform(from.shape<S>(), 1);
    const auto out = std::make_shared<std::vector<float>>(to.batch * to.height * to.width * to.channels);
    const auto shared = std::make_shared<decltype(x)>(x);
    std::vector sides{side("Axial", [=] { use(work(*shared)); }), side("loop", [=] {
                        write_pixels<S>(out->data(), to, threads,
                                        [&, in = shared->data()](auto... at) { return pixel(in, at...); });
                      })};
    sides.back().time(1);
    check("Axial", to_vector(work(x)), *out, 1e-3);
    add_python_sides(sides, threads, "images\t" + from.sizes("\t") + '\t' + request);
    return sides;
  };
  return {name + ", " + from.sizes("x") + (is_last<S> ? ", channels last" : ", channels first"),
          prepare,
          {{"PyTorch", 1 / 1.5}, {"loop", 1 / 3.0}}};
}

enum class Kind : std::uint8_t { depthwise, max_pool, avg_pool };

template <Kind K, class S, int Rows, int Columns, int Stride>
Case window_case(Images from) {
  constexpr int top = (Rows - 1) / 2;
  constexpr int left = (Columns - 1) / 2;
  using Vertical = Sliding<Height, Down<Rows>, Stride, Padding<top, top>>;
  using Horizontal = Sliding<Width, Across<Columns>, Stride, Padding<left, left>>;
  const Images to{from.batch, (from.height + 2 * top - Rows) / Stride + 1,
                  (from.width + 2 * left - Columns) / Stride + 1, from.channels};
  const auto weight = random_uniform(Shape<Channel, Down<Rows>, Across<Columns>>{Size<Channel>{from.channels}}, 2);
  const auto bias = random_uniform(Shape<Channel>{weight.shape()}, 3);
  const auto work = [=](const auto& x) {
    if constexpr (K == Kind::depthwise)
      return conv<Vertical, Horizontal>(x, weight, bias);
    else if constexpr (K == Kind::max_pool)
      return max_pool<Vertical, Horizontal>(x);
    else
      return avg_pool<Vertical, Horizontal>(x, PoolCount::window);
  };
  const auto pixel = [=](const float* in, std::int64_t n, std::int64_t y, std::int64_t x, std::int64_t c) {
    float total = K == Kind::depthwise ? bias.data()[c] : K == Kind::max_pool ? -INFINITY : 0;
    for (int i = 0; i < Rows; ++i) {
      for (int j = 0; j < Columns; ++j) {
        const std::int64_t row = y * Stride + i - top;
        const std::int64_t column = x * Stride + j - left;
        if (row < 0 || row >= from.height || column < 0 || column >= from.width) continue;
        const float value = in[offset_in<S>(from, n, row, column, c)];
        total = K == Kind::depthwise  ? total + value * weight.data()[(c * Rows + i) * Columns + j]
                : K == Kind::max_pool ? std::max(total, value)
                                      : total + value;
      }
    }
    return K == Kind::avg_pool ? total / (Rows * Columns) : total;
  };
  const std::string kind = K == Kind::depthwise ? "depthwise" : K == Kind::max_pool ? "max pool" : "average pool";
  const std::string rows = std::to_string(Rows);
  const std::string columns = std::to_string(Columns);
  const std::string stride = std::to_string(Stride);
  return image_case<S>(kind + ' ' + rows + 'x' + columns + (Stride > 1 ? " stride " + stride : ""),
                       kind + '\t' + rows + '\t' + columns + '\t' + stride, from, to, work, pixel);
}

/// Where a new position lies between two old ones.
struct Between {
  std::int64_t below, above;
  float weight;
};

std::vector<Between> points_between(std::int64_t from, std::int64_t to) {
  std::vector<Between> points;
  for (std::int64_t i = 0; i < to; ++i) {
    const double at =
        std::max((static_cast<double>(i) + 0.5) * static_cast<double>(from) / static_cast<double>(to) - 0.5, 0.0);
    const auto below = static_cast<std::int64_t>(at);
    points.push_back({below, std::min(below + 1, from - 1), static_cast<float>(at - std::floor(at))});
  }
  return points;
}

template <class S>
Case resize_case(Images from, std::int64_t height, std::int64_t width) {
  const auto pixel = [=, rows = points_between(from.height, height), columns = points_between(from.width, width)](
                         const float* in, std::int64_t n, std::int64_t y, std::int64_t x, std::int64_t c) {
    const auto along = [&](std::int64_t row) {
      return in[offset_in<S>(from, n, row, columns[x].below, c)] * (1 - columns[x].weight) +
             in[offset_in<S>(from, n, row, columns[x].above, c)] * columns[x].weight;
    };
    return along(rows[y].below) * (1 - rows[y].weight) + along(rows[y].above) * rows[y].weight;
  };
  return image_case<S>(
      "bilinear resize to " + std::to_string(height) + 'x' + std::to_string(width),
      "resize\t" + std::to_string(height) + '\t' + std::to_string(width), from,
      {from.batch, height, width, from.channels},
      [=](const auto& x) { return resize(x, Bilinear{}, Size<Height>{height}, Size<Width>{width}); }, pixel);
}

template <class S>
void add_cases(Cases& cases) {
  cases.push_back(window_case<Kind::depthwise, S, 3, 3, 1>({8, 56, 56, 64}));
  cases.push_back(window_case<Kind::depthwise, S, 3, 3, 1>({8, 7, 7, 960}));
  cases.push_back(window_case<Kind::depthwise, S, 3, 3, 1>({1, 480, 640, 3}));
  cases.push_back(window_case<Kind::depthwise, S, 3, 3, 2>({1, 112, 112, 96}));
  cases.push_back(window_case<Kind::depthwise, S, 7, 7, 1>({4, 14, 14, 384}));
  cases.push_back(window_case<Kind::depthwise, S, 1, 31, 1>({8, 1, 500, 256}));
  cases.push_back(window_case<Kind::max_pool, S, 3, 3, 2>({4, 112, 112, 64}));
  cases.push_back(window_case<Kind::max_pool, S, 2, 2, 2>({1, 480, 640, 3}));
  cases.push_back(window_case<Kind::avg_pool, S, 3, 3, 1>({8, 35, 35, 192}));
  cases.push_back(resize_case<S>({1, 1080, 1920, 3}, 224, 224));
  cases.push_back(resize_case<S>({4, 240, 320, 3}, 480, 640));
}

}  // namespace
}  // namespace windows

void add_windows(Cases& cases) {
  windows::add_cases<windows::ChannelsLast>(cases);
  windows::add_cases<windows::ChannelsFirst>(cases);
}

}  // namespace bench
