#include "audio.hpp"

#include <sndfile.h>
#include <soxr.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <memory>
#include <numeric>
#include <stdexcept>

namespace whisper {
namespace {

constexpr std::ptrdiff_t second = 16000;

/// Reads until the data end, whatever the header claims.
Samples mixed_down(SNDFILE* file, int channels) {
  constexpr sf_count_t chunk = 4096;
  std::vector<float> frames(static_cast<std::size_t>(chunk * channels));
  Samples samples;
  while (const sf_count_t count = sf_readf_float(file, frames.data(), chunk)) {
    for (const float* frame = frames.data(); frame < frames.data() + count * channels; frame += channels)
      samples.push_back(std::accumulate(frame, frame + channels, 0.0F) / static_cast<float>(channels));
  }
  if (sf_error(file) != SF_ERR_NO_ERROR)
    throw std::runtime_error(std::string("the audio is damaged: ") + sf_strerror(file));
  if (!std::all_of(samples.begin(), samples.end(), [](float sample) { return std::isfinite(sample); }))
    throw std::runtime_error("a sample is NaN or infinite");
  return samples;
}

Samples resampled(const Samples& samples, int rate) {
  // A header with a tiny rate would turn a small file into days of audio.
  if (rate < 1000) throw std::runtime_error("a sample rate of " + std::to_string(rate) + " Hz is too low for speech");
  Samples out(samples.size() * second / static_cast<std::size_t>(rate) + 1);
  std::size_t written = 0;
  const soxr_quality_spec_t quality = soxr_quality_spec(SOXR_HQ, 0);
  if (const char* error = soxr_oneshot(rate, second, 1, samples.data(), samples.size(), nullptr, out.data(), out.size(),
                                       &written, nullptr, &quality, nullptr)) {
    throw std::runtime_error(std::string("cannot resample: ") + error);
  }
  out.resize(written);
  return out;
}

}  // namespace

Samples read_audio(const std::string& path) try {
  std::error_code error;
  if (path != "-" && std::filesystem::is_directory(std::filesystem::status(path, error)))
    throw std::runtime_error("it is a folder");
  if (error) throw std::runtime_error(error.message());
  SF_INFO info{};
  const std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> file(sf_open(path.c_str(), SFM_READ, &info), sf_close);
  if (!file) {
    throw std::runtime_error(std::string("cannot read it as audio, such as WAV, FLAC, Ogg or MP3: ") +
                             sf_strerror(nullptr));
  }
  Samples samples = mixed_down(file.get(), info.channels);
  return info.samplerate == second || samples.empty() ? samples : resampled(samples, info.samplerate);
} catch (const std::runtime_error& error) {
  throw std::runtime_error(path + ": " + error.what());
}

std::vector<Samples> cut_into_windows(const Samples& samples) {
  constexpr std::ptrdiff_t moment = second / 5;
  std::vector<Samples> windows;
  auto begin = samples.begin();
  while (samples.end() - begin > 30 * second) {
    auto quietest = begin;
    double least = INFINITY;
    // The last window keeps a second at least: the model invents words for a scrap.
    const auto last = std::min(begin + 30 * second, samples.end() - second) - moment;
    for (auto start = begin + 25 * second; start <= last; start += moment / 4) {
      const double energy = std::inner_product(start, start + moment, start, 0.0);
      if (energy > least) continue;
      least = energy;
      quietest = start;
    }
    windows.emplace_back(begin, quietest + moment / 2);
    begin = quietest + moment / 2;
  }
  if (begin != samples.end()) windows.emplace_back(begin, samples.end());
  return windows;
}

}  // namespace whisper
