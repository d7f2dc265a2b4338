#include "decoder_in.hpp"

std::unique_ptr<chat::Decoder> chat::host_decoder(const Checkpoint& checkpoint, const DecoderOptions& options) {
  constexpr std::size_t chunk = 32;
  if (options.has_short_cache) return std::make_unique<DecoderIn<Host, Half>>(checkpoint, options, chunk);
  return std::make_unique<DecoderIn<Host, float>>(checkpoint, options, chunk);
}
