#include "narrow_floats.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace axial::detail::io {
namespace {

/// Which codes are no finite numbers.
enum class Specials : std::uint8_t {
  none,
  /// Those with the highest exponent, as in IEEE 754.
  highest_exponent,
  /// Those whose exponent and fraction are all ones are NaN.
  all_ones,
  /// What would be -0 is NaN.
  negative_zero,
};

struct NarrowLayout {
  NarrowFloat format;
  std::string_view name;
  std::string_view safetensors;
  int sign_bits;
  int exponent_bits;
  int fraction_bits;
  int bias;
  Specials specials;
};

// clang-format off
constexpr NarrowLayout narrow_layouts[] = {
    {NarrowFloat::float4_e2m1fn,      "float4_e2m1fn",      "F4",          1, 2, 1, 1,   Specials::none},
    {NarrowFloat::float6_e2m3fn,      "float6_e2m3fn",      "F6_E2M3",     1, 2, 3, 1,   Specials::none},
    {NarrowFloat::float6_e3m2fn,      "float6_e3m2fn",      "F6_E3M2",     1, 3, 2, 3,   Specials::none},
    {NarrowFloat::float8_e3m4,        "float8_e3m4",        "",            1, 3, 4, 3,   Specials::highest_exponent},
    {NarrowFloat::float8_e4m3,        "float8_e4m3",        "",            1, 4, 3, 7,   Specials::highest_exponent},
    {NarrowFloat::float8_e4m3b11fnuz, "float8_e4m3b11fnuz", "",            1, 4, 3, 11,  Specials::negative_zero},
    {NarrowFloat::float8_e4m3fn,      "float8_e4m3fn",      "F8_E4M3",     1, 4, 3, 7,   Specials::all_ones},
    {NarrowFloat::float8_e4m3fnuz,    "float8_e4m3fnuz",    "F8_E4M3FNUZ", 1, 4, 3, 8,   Specials::negative_zero},
    {NarrowFloat::float8_e5m2,        "float8_e5m2",        "F8_E5M2",     1, 5, 2, 15,  Specials::highest_exponent},
    {NarrowFloat::float8_e5m2fnuz,    "float8_e5m2fnuz",    "F8_E5M2FNUZ", 1, 5, 2, 16,  Specials::negative_zero},
    {NarrowFloat::float8_e5m3fnu,     "float8_e5m3fnu",     "",            0, 5, 3, 15,  Specials::all_ones},
    {NarrowFloat::float8_e8m0fnu,     "float8_e8m0fnu",     "F8_E8M0",     0, 8, 0, 127, Specials::all_ones},
};
// clang-format on

const NarrowLayout& layout_of(NarrowFloat format) {
  for (const NarrowLayout& layout : narrow_layouts) {
    if (layout.format == format) return layout;
  }
  throw FormatError("load: " + std::to_string(static_cast<int>(format)) + " is no NarrowFloat");
}

double value_of(const NarrowLayout& layout, int code) {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  const int one = 1 << layout.fraction_bits;
  const int sign_bit = one << layout.exponent_bits;
  const int magnitude = code % sign_bit;
  const int exponent = magnitude / one;
  const int fraction = magnitude % one;
  const double sign = code >= sign_bit ? -1 : 1;
  if (layout.specials == Specials::negative_zero && code == sign_bit) return nan;
  if (layout.specials == Specials::all_ones && magnitude == sign_bit - 1) return nan;
  if (layout.specials == Specials::highest_exponent && magnitude >= sign_bit - one)
    return fraction == 0 ? sign * std::numeric_limits<double>::infinity() : nan;
  // A format without a fraction has only powers of two, and no zero.
  const bool is_normal = exponent > 0 || layout.fraction_bits == 0;
  return sign * std::ldexp(is_normal ? one + fraction : fraction,
                           (is_normal ? exponent : 1) - layout.bias - layout.fraction_bits);
}

}  // namespace

Dtype dtype_of(NarrowFloat format) {
  return {layout_of(format).safetensors, "", Kind::real, 1, kernels::Type::none, format};
}

Dtype narrow_dtype_named(std::string_view name) {
  for (const NarrowLayout& layout : narrow_layouts) {
    if (!name.empty() && layout.safetensors == name) return dtype_of(layout.format);
  }
  return unknown_dtype;
}

int bits_of(NarrowFloat format) {
  const NarrowLayout& layout = layout_of(format);
  return layout.sign_bits + layout.exponent_bits + layout.fraction_bits;
}

Source unpacking(int bits, Source packed) {
  return [bits = static_cast<std::size_t>(bits), packed = std::move(packed)](std::size_t start, std::size_t size,
                                                                             const Reader& reader) {
    constexpr std::size_t most = 4096;
    // A code may start in one piece and end in the next.
    unsigned pending = 0;
    std::size_t pending_bits = 0;
    std::size_t unwanted_bits = start * bits % 8;
    const std::size_t first_byte = start * bits / 8;
    packed(first_byte, ((start + size) * bits + 7) / 8 - first_byte, [&](std::string_view piece) {
      char codes[2 * most];
      for (std::size_t at = 0; at < piece.size(); at += most) {
        std::size_t count = 0;
        for (const char byte : piece.substr(at, most)) {
          pending |= (unsigned{static_cast<unsigned char>(byte)} >> unwanted_bits) << pending_bits;
          pending_bits += 8 - std::exchange(unwanted_bits, 0);
          for (; pending_bits >= bits; pending_bits -= bits, pending >>= bits)
            codes[count++] = static_cast<char>(pending & ((1U << bits) - 1));
        }
        count = std::min(count, size);
        size -= count;
        reader({codes, count});
      }
    });
  };
}

NarrowDecoder::NarrowDecoder(NarrowFloat format, kernels::Type type) : format_(format), type_(type) {
  const NarrowLayout& layout = layout_of(format);
  const int count = 1 << bits_of(format);
  double exact[256] = {};
  for (int code = 0; code < count; ++code) exact[code] = value_of(layout, code);
  kernels::cpu::convert(values_, type, exact, kernels::Type::f64, count);
}

void NarrowDecoder::decode(char* out, std::string_view codes, const std::string& where) const {
  const int bits = bits_of(format_);
  const auto is_too_wide = [bits](unsigned char code) { return code >> bits != 0; };
  if (bits < 8 && std::any_of(codes.begin(), codes.end(), is_too_wide)) {
    refuse(where, "it holds codes of more than " + std::to_string(bits) + " bits, so its type is not " +
                      std::string(layout_of(format_).name));
  }
  kernels::with_float(type_, [&](auto zero) {
    char* next = out;
    for (const char code : codes) {
      std::memcpy(next, values_ + static_cast<unsigned char>(code) * sizeof zero, sizeof zero);
      next += sizeof zero;
    }
  });
}

}  // namespace axial::detail::io
