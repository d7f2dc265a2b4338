// Names of axes, for messages only: compilers spell them differently, so they never decide identity.
#pragma once

#include <string>
#include <string_view>

namespace axial::detail {

template <class A>
constexpr const char* signature_of() {
  return __PRETTY_FUNCTION__;
}

/// Removes the namespace, class or function name that `name` ends in.
template <class Text>
constexpr void drop_scope(Text& name) {
  constexpr std::string_view openers = "({<";
  constexpr std::string_view closers = ")}>";
  for (int depth = 0; !name.empty(); name.pop_back()) {
    const char last = name.back();
    const bool opens = openers.find(last) != std::string_view::npos;
    if (depth == 0 && (opens || last == ' ' || last == ',')) return;
    if (opens) --depth;
    if (closers.find(last) != std::string_view::npos) ++depth;
  }
}

/// The unqualified type in a result of `signature_of`.
template <class Text = std::string>
constexpr Text type_in(std::string_view signature) {
  const std::size_t begin = signature.find("= ") + 2;
  const std::string_view type = signature.substr(begin, signature.rfind(']') - begin);
  Text name{};
  for (std::size_t i = 0; i < type.size(); ++i) {
    if (type.compare(i, 2, "::") == 0) {
      drop_scope(name);
      ++i;
    } else if (type.compare(i, 2, " >") != 0) {
      name += type[i];
    }
  }
  return name;
}

template <class A>
std::string name_of() {
  return type_in(signature_of<A>());
}

}  // namespace axial::detail
