#include "pattern.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <cctype>
#include <stdexcept>

namespace examples::tokens {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

std::string pcre2_message(int error) {
  PCRE2_UCHAR text[256] = {};
  pcre2_get_error_message(error, text, sizeof text);
  return reinterpret_cast<const char*>(text);
}

[[noreturn]] void refuse_syntax(std::string_view syntax) {
  throw std::runtime_error("its " + std::string(syntax) + " is not supported");
}

/// Takes an escape such as `\s` or `\p{L}` off `rest`, and gives it as PCRE2 needs it.
std::string take_escape(std::string_view& rest, bool in_class) {
  const bool has_braces = rest.size() > 2 && rest[2] == '{' && rest.find('}') != std::string_view::npos &&
                          (rest[1] == 'p' || rest[1] == 'P' || rest[1] == 'x');
  std::string escape(rest.substr(0, has_braces ? rest.find('}') + 1 : 2));
  rest.remove_prefix(escape.size());
  // PCRE2's own \s also takes U+180E, which has not been white space since Unicode 6.3.
  const std::string spaces = R"(\t-\r\x{85}\p{Z})";
  if (escape == "\\s") return in_class ? spaces : '[' + spaces + ']';
  if (escape == "\\S" && !in_class) return "[^" + spaces + ']';
  // Of the properties, only the general categories mean the same. Their names have one or two letters.
  const bool is_alike = has_braces ? escape[1] == 'x' || escape.size() <= 6
                                   : std::isalnum(static_cast<unsigned char>(escape.back())) == 0 ||
                                         std::string_view("dDfnrt").find(escape.back()) != std::string_view::npos;
  if (!is_alike) refuse_syntax(escape);
  return escape;
}

std::string translate(std::string_view rest) {
  std::string result;
  bool in_class = false;
  while (!rest.empty()) {
    if (rest[0] == '\\') {
      result += take_escape(rest, in_class);
      continue;
    }
    const auto refuse_any = [&](std::initializer_list<std::string_view> list) {
      for (const std::string_view syntax : list) {
        if (rest.substr(0, syntax.size()) == syntax) refuse_syntax(syntax);
      }
    };
    if (in_class)
      refuse_any({"[", "&&"});
    else
      refuse_any({"}+", "}?", "{,", "[]", "[^]", "(*", "(?i)", "(?im", "(?m", "(?x"});
    in_class = in_class ? rest[0] != ']' : rest[0] == '[';
    result += rest[0];
    rest.remove_prefix(1);
  }
  return result;
}

}  // namespace

struct Pattern::Compiled {
  Owned<pcre2_code> code{nullptr, pcre2_code_free};
  Owned<pcre2_match_context> limits{pcre2_match_context_create(nullptr), pcre2_match_context_free};
};

Pattern::Pattern(std::string_view expression) {
  const std::string text = translate(expression);
  auto compiled = std::make_shared<Compiled>();
  if (!compiled->limits) throw std::bad_alloc();
  int error = 0;
  PCRE2_SIZE offset = 0;
  compiled->code.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(text.c_str()), text.size(),
                                     PCRE2_UTF | PCRE2_UCP | PCRE2_MULTILINE, &error, &offset, nullptr));
  if (!compiled->code) throw std::runtime_error("it is no regular expression: " + pcre2_message(error));
  std::uint32_t matches_nothing = 0;
  pcre2_pattern_info(compiled->code.get(), PCRE2_INFO_MATCHEMPTY, &matches_nothing);
  if (matches_nothing != 0) throw std::runtime_error("it must not match an empty text");
  // Where this fails, the interpreter runs.
  pcre2_jit_compile(compiled->code.get(), PCRE2_JIT_COMPLETE);
  // Going back over a run of spaces counts a step for each, and the usual limit is 10 million.
  pcre2_set_match_limit(compiled->limits.get(), 1U << 30);
  compiled_ = std::move(compiled);
}

void Pattern::split(std::string_view text, const std::function<void(std::string_view, bool)>& visit) const {
  const Owned<pcre2_match_data> match(pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  if (!match) throw std::bad_alloc();
  const PCRE2_SIZE* const bounds = pcre2_get_ovector_pointer(match.get());
  for (std::size_t at = 0; at < text.size(); at = bounds[1]) {
    const int status = pcre2_match(compiled_->code.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), at,
                                   PCRE2_NO_UTF_CHECK, match.get(), compiled_->limits.get());
    if (status == PCRE2_ERROR_NOMATCH) return visit(text.substr(at), false);
    if (status < 0) throw std::runtime_error("the tokenizer cannot split the text: " + pcre2_message(status));
    if (bounds[0] > at) visit(text.substr(at, bounds[0] - at), false);
    visit(text.substr(bounds[0], bounds[1] - bounds[0]), true);
  }
}

}  // namespace examples::tokens
