// Reads a chat template without running it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace chat {

/// The pieces of its own text that a template in the language Jinja may write for a conversation without tools: what
/// stands between its tags, and the strings that it prints or assigns.
std::vector<std::string> fixed_text_of(std::string_view jinja);

}  // namespace chat
