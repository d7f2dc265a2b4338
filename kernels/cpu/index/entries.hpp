// Copying a few adjacent elements at a time, without a call for each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "move.hpp"

namespace axial::detail::kernels::cpu {

/// Copies `Width` to `2 * Width` bytes, with two moves that may overlap.
template <std::int64_t Width>
[[gnu::always_inline]] inline void copy_ends(std::byte* out, const std::byte* in, std::int64_t bytes) {
  std::memcpy(out, in, Width);
  std::memcpy(out + bytes - Width, in + bytes - Width, Width);
}

/// Copies at least one byte.
[[gnu::always_inline]] inline void copy_bytes(std::byte* out, const std::byte* in, std::int64_t bytes) {
  if (bytes <= 16) {
    if (bytes >= 8) return copy_ends<8>(out, in, bytes);
    if (bytes >= 4) return copy_ends<4>(out, in, bytes);
    return bytes >= 2 ? copy_ends<2>(out, in, bytes) : copy_ends<1>(out, in, 1);
  }
  if (bytes <= 32) return copy_ends<16>(out, in, bytes);
  if (bytes <= 64) return copy_ends<32>(out, in, bytes);
  if (bytes <= 128) {
    std::memcpy(out, in, 64);
    if (bytes > 96) std::memcpy(out + 64, in + 64, 32);
    std::memcpy(out + bytes - 32, in + bytes - 32, 32);
    return;
  }
  std::memcpy(out, in, static_cast<std::size_t>(bytes));
}

/// Copies entries of a size that one instruction moves.
template <class Word>
struct WordCopier {
  static constexpr std::int64_t bytes = sizeof(Word);

  void operator()(std::byte* out, const std::byte* in) const { std::memcpy(out, in, sizeof(Word)); }
};

/// Copies entries of any other size.
struct BytesCopier {
  std::int64_t bytes;

  [[gnu::always_inline]] void operator()(std::byte* out, const std::byte* in) const { copy_bytes(out, in, bytes); }
};

/// Calls `visit` with the copier for entries of so many `bytes`.
template <class Visit>
void with_copier(std::int64_t bytes, const Visit& visit) {
  if (bytes > 8 || (bytes & (bytes - 1)) != 0) return visit(BytesCopier{bytes});
  with_word(bytes, [&](auto word) { visit(WordCopier<decltype(word)>{}); });
}

}  // namespace axial::detail::kernels::cpu
