#include <axial/io/gguf_file.hpp>
#include <nlohmann/json.hpp>

#include "description.hpp"

namespace examples::tokens {
namespace {

using nlohmann::json;

/// The values of tokenizer.ggml.token_type that mark added or unused tokens.
enum TokenType { unknown_type = 2, control_type = 3, user_defined_type = 4, unused_type = 5 };

json byte_level(bool splits) { return {{"type", "ByteLevel"}, {"add_prefix_space", false}, {"use_regex", splits}}; }

json sequence(const json& first, const json& second) {
  return {{"type", "Sequence"}, {"pretokenizers", json::array({first, second})}};
}

/// Llama 3 and Qwen2 differ only in how many digits stay together.
json split_with_digits(const std::string& digits) {
  const std::string regex = R"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|)" + digits +
                            R"(| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)";
  return sequence({{"type", "Split"}, {"pattern", {{"Regex", regex}}}, {"behavior", "Isolated"}}, byte_level(false));
}

/// A GGUF file only names its family. These are the steps of that family's own tokenizer.json.
json steps_of_family(const std::string& family) {
  json root;
  root["model"]["type"] = "BPE";
  if (family == "gpt-2") {
    root["pre_tokenizer"] = byte_level(true);
  } else if (family == "smollm") {
    root["pre_tokenizer"] = sequence({{"type", "Digits"}, {"individual_digits", true}}, byte_level(true));
  } else if (family == "qwen2") {
    root["normalizer"]["type"] = "NFC";
    root["pre_tokenizer"] = split_with_digits(R"(\p{N})");
  } else {
    root["model"]["ignore_merges"] = true;
    root["pre_tokenizer"] = split_with_digits(R"(\p{N}{1,3})");
  }
  return root;
}

/// The string at `key`, which must be one of those `supported`.
std::string one_of(const axial::Gguf& file, const std::string& key, const std::vector<std::string>& supported) {
  auto value = file.value<std::string>(key);
  Settings({{key, value}}, file.path()).require(key, supported);
  return value;
}

/// Fills the table, and gives the added tokens.
json read_tokens(const axial::Gguf& file, Table& table) {
  const auto spellings = file.value<std::vector<std::string>>("tokenizer.ggml.tokens");
  const auto types = file.value<std::vector<int>>("tokenizer.ggml.token_type");
  if (types.size() != spellings.size()) {
    throw std::runtime_error(file.path() + ": tokenizer.ggml.token_type has " + std::to_string(types.size()) +
                             " entries for " + std::to_string(spellings.size()) + " tokens");
  }
  json added = json::array();
  for (std::size_t id = 0; id < spellings.size(); ++id) {
    // These only fill the table up to the rows of the model, with names such as [PAD151700].
    if (types[id] == unused_type) continue;
    table.add(spellings[id], static_cast<std::int64_t>(id));
    const bool is_special = types[id] == unknown_type || types[id] == control_type;
    if (is_special || types[id] == user_defined_type)
      added.push_back({{"content", spellings[id]}, {"id", id}, {"special", is_special}, {"normalized", false}});
  }
  return added;
}

/// The post-processor that puts the first and the last token around a text, where the file asks for them.
json frame_of(const axial::Gguf& file, bool starts_by_default) {
  json frame{{"type", "TemplateProcessing"}};
  const auto add = [&](const std::string& name, bool by_default) {
    if (!file.value<bool>("tokenizer.ggml.add_" + name + "_token", by_default)) return;
    frame["single"].push_back({{"SpecialToken", {{"id", name}}}});
    frame["special_tokens"][name]["ids"] = file.value<std::int64_t>("tokenizer.ggml." + name + "_token_id");
  };
  add("bos", starts_by_default);
  frame["single"].push_back({{"Sequence", json::object()}});
  add("eos", false);
  return frame;
}

}  // namespace

Description describe(const axial::Gguf& file) {
  one_of(file, "tokenizer.ggml.model", {R"("gpt2")"});
  const std::string family =
      one_of(file, "tokenizer.ggml.pre", {R"("gpt-2")", R"("llama-bpe")", R"("qwen2")", R"("smollm")"});
  if (file.value<bool>("tokenizer.ggml.add_space_prefix", false))
    throw std::runtime_error(file.path() + ": tokenizer.ggml.add_space_prefix is not supported");
  json root = steps_of_family(family);
  Table table;
  root["added_tokens"] = read_tokens(file, table);
  root["post_processor"] = frame_of(file, family == "llama-bpe");
  std::string merges;
  for (const std::string& merge : file.value<std::vector<std::string>>("tokenizer.ggml.merges")) merges += merge + '\n';
  return {{std::move(root), file.path()}, std::move(table), std::move(merges)};
}

}  // namespace examples::tokens
