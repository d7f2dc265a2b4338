// The examples' tokenizer as a program, for tokenizer_test.py. It answers each line of JSON with another.
#include <axial/io/gguf_file.hpp>
#include <common/arguments.hpp>
#include <common/tokenizer.hpp>
#include <common/utf8.hpp>
#include <filesystem>
#include <nlohmann/json.hpp>

namespace {

using nlohmann::json;

json answer(const examples::Tokenizer& tokenizer, const std::string& verb, const json& argument) {
  if (verb == "markup") return tokenizer.encode_markup(argument.get<std::string>());
  if (verb == "plain") return tokenizer.encode_plain(argument.get<std::string>());
  if (verb == "input") return tokenizer.encode_input(argument[0].get<std::string>(), argument[1], argument[2]).ids;
  if (verb == "find") return tokenizer.find(argument.get<std::string>()).value_or(-1);
  if (verb == "is_special") return tokenizer.is_special(argument);
  if (verb == "size") return tokenizer.size();
  if (verb == "parts") {
    std::vector<examples::TextPart> parts;
    for (const json& part : argument) parts.push_back({part[0].get_ref<const std::string&>(), part[1]});
    return tokenizer.encode(parts);
  }
  examples::Utf8Stream stream;
  json pieces;
  for (const json& id : argument) pieces.push_back(stream.add(tokenizer.bytes(id)));
  pieces.push_back(stream.finish());
  return pieces;
}

}  // namespace

int main(int argc, char** argv) {
  return examples::run_program("tokenize", "usage: tokenize MODEL\n", [&] {
    if (argc != 2) throw examples::UsageError("expected one model");
    std::ios::sync_with_stdio(false);
    const auto tokenizer = std::filesystem::path(argv[1]).extension() == ".gguf"
                               ? examples::Tokenizer(axial::Gguf(argv[1]))
                               : examples::Tokenizer(examples::ModelFolder(argv[1]));
    for (std::string line; std::getline(std::cin, line);) {
      const json request = json::parse(line);
      std::cout << answer(tokenizer, request[0], request[1]).dump() << '\n';
    }
  });
}
