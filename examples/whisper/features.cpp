#include "features.hpp"

#include <kiss_fftr.h>

#include <algorithm>
#include <axial/nn.hpp>
#include <cmath>
#include <cstdlib>

namespace whisper {
namespace {

/// The samples of one frame, and the frequencies of its spectrum.
struct Snippet : Static<400> {};
struct Bin : Static<201> {};
constexpr int hop = static_size_v<Sample> / static_size_v<Frame>;

/// Slaney's scale: linear up to 1 kHz, which is 15, and logarithmic above.
const double mels_per_log = 27 / std::log(6.4);

double hertz_of(double mel) { return mel < 15 ? mel * 200 / 3 : 1000 * std::exp((mel - 15) / mels_per_log); }

/// Triangles of equal area, evenly spaced on that scale up to 8 kHz.
Data<Bin, Mel> mel_filters() {
  const double spacing = (15 + std::log(8.0) * mels_per_log) / (static_size_v<Mel> + 1);
  Data<Bin, Mel> filters;
  for (const auto mel : indices<Mel>(filters)) {
    const auto corner = [&](int i) { return hertz_of(static_cast<double>(mel.value + i) * spacing); };
    const double low = corner(0), peak = corner(1), high = corner(2);
    for (const auto bin : indices<Bin>(filters)) {
      const double hertz = static_cast<double>(bin.value) * sample_rate / static_size_v<Snippet>;
      const double height = std::min((hertz - low) / (peak - low), (high - hertz) / (high - peak));
      filters(bin, mel) = static_cast<float>(std::max(height, 0.0) * 2 / (high - low));
    }
  }
  return filters;
}

Data<Snippet> hann_window() {
  const double turn = 2 * std::acos(-1.0) / static_size_v<Snippet>;
  return cast<float>(0.5 - 0.5 * cos(cast<double>(iota<Snippet>(Shape<Snippet>{})) * turn));
}

/// The squared magnitudes of each frame's Fourier transform.
Data<Time, Bin> power_spectra(const Data<Time, Snippet>& frames) {
  const std::unique_ptr<kiss_fftr_state, void (*)(void*)> plan(
      kiss_fftr_alloc(static_size_v<Snippet>, 0, nullptr, nullptr), std::free);
  if (!plan) throw std::bad_alloc();
  auto power = zeros(Shape<Time, Bin>{frames.shape()});
  kiss_fft_cpx spectrum[static_size_v<Bin>];
  for (const auto t : indices<Time>(frames)) {
    kiss_fftr(plan.get(), select(frames, t).data(), spectrum);
    for (const auto bin : indices<Bin>(power)) {
      const kiss_fft_cpx& value = spectrum[bin.value];
      power(t, bin) = value.r * value.r + value.i * value.i;
    }
  }
  return power;
}

/// The frames are centred on every `hop`th sample. Those that would hold only silence are left out.
Data<Time, Snippet> frames_of(const Samples& samples) {
  constexpr int half = static_size_v<Snippet> / 2;
  const auto count = static_cast<std::int64_t>(samples.size());
  const auto signal = wrap(samples.data(), Shape<Time>{Size<Time>{count}});
  const auto padded =
      pad<Time>(slice_pad_zeros<Time>(signal, 0, std::min<std::int64_t>(count + 4 * half, static_size_v<Sample>)), half,
                half - 1, PadMode::reflect);
  using Window = Sliding<Time, Snippet, hop>;
  return rename<Window::Out, Time>(windowed_nd<Window>(padded)) * hann_window();
}

}  // namespace

Data<Batch, Frame, Mel> log_mel(const std::vector<Samples>& windows) {
  static const nn::Linear<Bin, Mel> filters(mel_filters());
  auto energy = zeros(Shape<Batch, Frame, Mel>{Size<Batch>{windows.size()}});
  for (const auto b : indices<Batch>(energy)) {
    const auto heard = filters(power_spectra(frames_of(windows[b.value])));
    assign(slice_as<Frame, Time>(select(energy, b), 0, size<Time>(heard)), heard);
  }
  const auto level = eval(log(maximum(lazy(energy), 1e-10)) / std::log(10.0));
  return eval((maximum(lazy(level), max<Frame, Mel>(level) - 8) + 4) / 4);
}

}  // namespace whisper
