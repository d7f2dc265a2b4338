// `ctc_loss` from ragged logits, alone and with its gradient.
#include <axial/grad.hpp>

#include "python.hpp"

namespace bench {
namespace ctc {
namespace {

using namespace axial;

struct Class : Dynamic {};
struct Letter : Ragged<Batch> {};

constexpr std::int64_t batch = 16;

/// The sequences have from all down to half of the `frames` and `letters`. peers/ctc.py makes the same pattern.
std::vector<Side> sides_for(int threads, std::int64_t frames, std::int64_t letters, std::int64_t classes, bool trains) {
  const auto lengths = [](std::int64_t longest) {
    std::vector<std::int64_t> all(batch);
    for (std::int64_t i = 0; i < batch; ++i) all[i] = longest - longest * (i * 7 % batch) / (2 * batch);
    return all;
  };
  Data<Batch, Time, Class> logits(Size<Batch>{batch}, Lengths<Time>{lengths(frames)}, Size<Class>{classes});
  for (std::int64_t i = 0; i < batch * frames * classes; ++i)
    logits.data()[i] = static_cast<float>(i * i / 4099 % 256) / 64 - 2;
  Labels<Class, Batch, Letter> labels(Size<Batch>{batch}, Lengths<Letter>{lengths(letters)});
  for (std::int64_t i = 0; i < batch * letters; ++i) labels.data()[i].value = i * i / 7 % (classes - 1);

  const auto loss = [](const auto& x, const auto& y) { return ctc_loss(x, y); };
  const auto gradient = [=] { return grad(loss, logits, labels); };
  std::vector sides{trains ? side("Axial", [=] { use(gradient()); })
                           : side("Axial", [=] { use(loss(logits, labels)); })};
  std::string request = "ctc";
  for (const std::int64_t size : {frames, letters, classes, std::int64_t{trains}})
    request += '\t' + std::to_string(size);
  add_python_sides(sides, threads, request,
                   trains ? to_vector(select(gradient(), Index<Batch>{0})) : to_vector(loss(logits, labels) / frames),
                   1e-3);
  return sides;
}

}  // namespace
}  // namespace ctc

void add_ctc(Cases& cases) {
  for (const std::array<int, 3> sizes : {std::array{500, 150, 32}, std::array{250, 40, 1024}}) {
    for (const bool trains : {false, true}) {
      cases.push_back(
          {std::string(trains ? "ctc_loss and its gradient, " : "ctc_loss, ") + std::to_string(sizes[2]) + " classes",
           [=](int threads) { return ctc::sides_for(threads, sizes[0], sizes[1], sizes[2], trains); },
           {{"PyTorch", 1}}});
    }
  }
}

}  // namespace bench
