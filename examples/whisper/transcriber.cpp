// What becomes of a search's best text: the model invents words where there are none, and sometimes cannot stop.
#include "transcriber.hpp"

#include <zlib.h>

#include <algorithm>

namespace whisper {
namespace {

/// Whisper's own test, with its limit: ordinary text does not compress so well.
bool is_repetitive(const std::string& text) {
  uLongf size = compressBound(text.size());
  std::vector<Bytef> compressed(size);
  if (compress(compressed.data(), &size, reinterpret_cast<const Bytef*>(text.data()), text.size()) != Z_OK)
    throw std::bad_alloc();
  return static_cast<double>(text.size()) > 2.4 * static_cast<double>(size);
}

/// Whisper's own guard asks for over 0.6 and a score under -1. But on silence the model is sure of its "you", and on
/// noise it is less sure that nobody speaks. A clipped word alone reaches 0.76, so the probability does not suffice.
bool is_invented(const Hypothesis& text) {
  return (text.no_speech > 0.8F && text.tokens.size() <= 8) || (text.no_speech > 0.4F && text.mean_score < -0.9F);
}

/// Of a phrase that `tokens` end with again and again, only the first stays.
Tokens without_echo(Tokens tokens) {
  std::ptrdiff_t longest = 0;
  for (std::ptrdiff_t period = 1; period < tokens.rend() - tokens.rbegin(); ++period) {
    const auto echo = std::mismatch(tokens.rbegin() + period, tokens.rend(), tokens.rbegin()).second - tokens.rbegin();
    if (echo >= period) longest = std::max(longest, echo);
  }
  tokens.erase(tokens.end() - longest, tokens.end());
  return tokens;
}

}  // namespace

std::vector<Transcript> Transcriber::operator()(const std::vector<Samples>& windows, const Tokens& prompt,
                                                std::int64_t beams) const {
  const Search how{beams, std::min(Search().most_tokens, vocabulary_.most_tokens())};
  std::vector<Transcript> transcripts;
  for (Hypothesis& best : recognizer_->search(log_mel(windows), vocabulary_, prompt, how))
    transcripts.push_back(checked(std::move(best), windows[transcripts.size()], prompt, how));
  return transcripts;
}

Transcript Transcriber::checked(Hypothesis best, const Samples& window, const Tokens& prompt, Search how) const {
  const auto search = [&] { return recognizer_->search(log_mel({window}), vocabulary_, prompt, how).front(); };
  const auto repeats = [&](const Tokens& tokens) { return is_repetitive(vocabulary_.text_of(tokens)); };
  // People repeat themselves too. But then the search ends, and the text fits into the time.
  const auto loops = [&](const Hypothesis& text) {
    return repeats(text.tokens) &&
           (!text.unfinished.empty() || text.tokens.size() > 10 + 6 * window.size() / sample_rate);
  };

  if (is_invented(best)) return {};
  const std::int64_t room =
      std::min(static_size_v<Position> - static_cast<std::int64_t>(prompt.size()), vocabulary_.most_tokens());
  if (!best.unfinished.empty() && !repeats(best.unfinished) && how.most_tokens < room) {
    // Some scripts take several tokens for a letter.
    how.most_tokens = room;
    best = search();
  }
  if (!loops(best)) return {std::move(best.tokens)};
  if (best.no_speech > 0.6F) return {};

  how.beams = std::min<std::int64_t>(how.beams, 5);
  for (const float temperature : {0.2F, 0.4F, 0.6F, 0.8F, 1.0F}) {
    how.temperature = temperature;
    how.seed += static_size_v<Position>;
    Hypothesis drawn = search();
    // At a higher temperature, a loop may end by chance.
    if (temperature > 0.2F ? repeats(drawn.tokens) : loops(drawn)) continue;
    if (is_invented(drawn)) return {};
    if (drawn.has_ended && drawn.mean_score >= -1) return {std::move(drawn.tokens)};
  }
  while (repeats(best.tokens)) best.tokens.pop_back();
  return {without_echo(std::move(best.tokens)), true};
}

}  // namespace whisper
