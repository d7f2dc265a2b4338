#include "jinja.hpp"

#include <algorithm>

namespace chat {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
constexpr const char* white_space = " \t\r\n";

/// A block `{% %}`, an expression `{{ }}`, or a comment `{# #}`.
struct Tag {
  char kind = 0;
  std::string_view code;
  std::vector<std::string> strings;

  bool has(std::string_view part) const { return code.find(part) != nowhere; }

  bool is(std::string_view keyword) const {
    const std::size_t start = std::min(code.find_first_not_of("+- \t\r\n"), code.size());
    return kind == '%' && code.substr(start, keyword.size()) == keyword;
  }

  /// Whether its condition or its loop is about tools, and does not ask for their absence.
  bool needs_tools() const { return has("tool") && !has("not (") && !has("not message"); }
};

/// Takes the tag off the start of `rest`.
Tag take_tag(std::string_view& rest) {
  Tag tag{rest[1], {}, {}};
  const std::string end{tag.kind == '{' ? '}' : tag.kind, '}'};
  std::size_t at = 2;
  for (char quote = 0; at < rest.size() && (quote != 0 || rest.substr(at, 2) != end); ++at) {
    if (quote == 0) {
      if (tag.kind == '#' || (rest[at] != '"' && rest[at] != '\'')) continue;
      quote = rest[at];
      tag.strings.emplace_back();
    } else if (rest[at] == quote) {
      quote = 0;
    } else if (rest[at] == '\\' && at + 1 < rest.size()) {
      ++at;
      tag.strings.back() += rest[at] == 'n' ? '\n' : rest[at];
    } else {
      tag.strings.back() += rest[at];
    }
  }
  tag.code = rest.substr(2, at - 2);
  rest.remove_prefix(std::min(at + 2, rest.size()));
  return tag;
}

/// What is left of the `text` between two tags. As in transformers, a block takes its indent and its line end along.
std::string_view text_between(const Tag& before, std::string_view text, const Tag& after) {
  const auto is_block = [](const Tag& tag) { return tag.kind == '%' || tag.kind == '#'; };
  if (!after.code.empty() && after.code.front() == '-') text = text.substr(0, text.find_last_not_of(white_space) + 1);
  if (is_block(after)) text = text.substr(0, text.find_last_not_of(" \t") + 1);
  if (!before.code.empty() && before.code.back() == '-')
    text.remove_prefix(std::min(text.find_first_not_of(white_space), text.size()));
  if (is_block(before) && text.substr(0, 1) == "\n") text.remove_prefix(1);
  return text;
}

}  // namespace

std::vector<std::string> fixed_text_of(std::string_view jinja) {
  std::vector<std::string> pieces;
  // How many blocks are open, and the outermost of them whose present branch needs tools.
  int depth = 0, skipped = 0;
  for (Tag before; !jinja.empty();) {
    std::size_t start = jinja.find('{');
    while (start != nowhere && jinja.substr(start + 1, 1).find_first_of("{%#") == nowhere)
      start = jinja.find('{', start + 1);
    const std::string_view text = jinja.substr(0, start);
    jinja.remove_prefix(text.size());
    const Tag tag = jinja.empty() ? Tag() : take_tag(jinja);
    if (skipped == 0) {
      pieces.emplace_back(text_between(before, text, tag));
      if ((tag.kind == '{' || tag.is("set")) && !tag.has("raise_exception"))
        pieces.insert(pieces.end(), tag.strings.begin(), tag.strings.end());
    }
    const bool opens = tag.is("if") || tag.is("for");
    const bool closes = tag.is("endif") || tag.is("endfor");
    if (skipped == depth && (closes || tag.is("el"))) skipped = 0;
    depth += int{opens} - int{closes};
    if (skipped == 0 && (opens || tag.is("elif")) && tag.needs_tools()) skipped = depth;
    before = tag;
  }
  return pieces;
}

}  // namespace chat
