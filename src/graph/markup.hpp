// The HTML-like labels of Graphviz.
#pragma once

#include <string>
#include <string_view>

namespace axial::detail::graph {

inline constexpr const char* grey = "#8c8c8c";

/// The start of a file, with the fonts and colours of all pictures.
std::string preamble();

/// `text` with a question mark for each control character, and for each byte that is no UTF-8.
std::string printable(std::string_view text);

/// Markup that shows `text` as it is.
std::string escaped(std::string_view text);

/// The same, broken into lines of about `width` letters.
std::string wrapped(std::string_view text, std::size_t width);

std::string tagged(const char* tag, const std::string& markup);
std::string coloured(const std::string& colour, const std::string& markup);
std::string sized(int points, const std::string& markup);

/// The name of `A` for that of `Shard<A, Ranks>` or `Local<A>`, and any other as it is.
std::string_view whole_of(std::string_view axis);

/// The colour of an axis, from its name alone. A part has that of its whole. None is red, which is for errors.
std::string colour_of(std::string_view axis);

/// As short as three digits allow, as in 0.125, 12 and 1.5e+06.
std::string short_number(double number);

/// As in 950, 1.2 k and 34 G.
std::string with_prefix(double number);

}  // namespace axial::detail::graph
