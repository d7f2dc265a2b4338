#include "common/json.hpp"
#include "common/text.hpp"
#include "description.hpp"

namespace examples::tokens {
namespace {

using nlohmann::json;
using Keys = std::vector<std::string>;

void add_entry(Table& table, const std::string& spelling, const json& id) {
  if (!id.is_number_integer()) throw std::runtime_error("the id of the token \"" + spelling + "\" is no integer");
  table.add(spelling, id.get<std::int64_t>());
}

/// A merge is written as "a b" or as ["a", "b"].
void add_merge(std::string& merges, const json& merge) {
  const bool is_pair = merge.is_array() && merge.size() == 2 && merge[0].is_string() && merge[1].is_string();
  if (!is_pair && !merge.is_string()) throw std::runtime_error("a merge is neither a string nor a pair of strings");
  merges += is_pair ? merge[0].get<std::string>() + ' ' + merge[1].get<std::string>() : merge.get<std::string>();
  merges += '\n';
}

json read_tokenizer_json(const std::string& path, Table& table, std::string& merges) {
  bool has_scores = false;
  json root = read_json(path, [&](const Keys& keys, const json& value) {
    if (keys.size() != 3 || keys[0] != "model") return false;
    if (keys[1] == "merges")
      add_merge(merges, value);
    else if (keys[1] == "vocab" && value.is_array())
      has_scores = true;
    else if (keys[1] == "vocab")
      add_entry(table, keys[2], value);
    return true;
  });
  if (!root.contains("model") || !root["model"].is_object()) throw std::runtime_error(path + ": it has no \"model\"");
  // Early files do not name the type.
  json& model = root["model"];
  if (!model.contains("type")) model["type"] = has_scores ? "Unigram" : model.contains("merges") ? "BPE" : "WordPiece";
  return root;
}

/// A token is written as a string, or as an object with its "content" and its flags.
json added_token(const Settings& owner, const std::string& key, bool is_special) {
  const bool is_bare = owner.holds<std::string>(key);
  const Settings flags = is_bare ? Settings(json::object(), owner.file()) : owner.at(key);
  is_special = flags.get("special", is_special);
  json token{{"content", is_bare ? owner.get<std::string>(key) : flags.get<std::string>("content")},
             {"special", is_special},
             {"normalized", flags.get("normalized", !is_special)}};
  for (const char* flag : {"lstrip", "rstrip", "single_word"}) token[flag] = flags.get(flag, false);
  return token;
}

/// The tokens that tokenizer_config.json lists by their ids.
std::vector<json> listed_tokens(const Settings& config) {
  std::vector<json> tokens;
  const Settings list = config.at("added_tokens_decoder");
  for (const std::string& id : list.keys()) {
    tokens.push_back(added_token(list, id, false));
    tokens.back()["id"] = json::parse(id, nullptr, false);
  }
  return tokens;
}

/// Without a tokenizer.json, the added tokens are spread over three files.
class LooseTokens {
 public:
  LooseTokens(const ModelFolder& folder, const Table& table)
      : config_(folder.optional_settings("tokenizer_config.json")),
        roles_(folder.optional_settings("special_tokens_map.json")),
        table_(table) {
    const Settings ids = folder.optional_settings("added_tokens.json");
    for (const std::string& content : ids.keys())
      tokens_[content] = {{"content", content}, {"id", ids.get<std::int64_t>(content)}};
    for (const Settings& owner : {roles_, config_}) {
      for (const char* key : {"additional_special_tokens", "extra_special_tokens"}) {
        const Settings list = owner.at(key);
        for (const std::string& place : list.keys()) add(added_token(list, place, true));
      }
    }
  }

  /// Adds the special token that has a role such as "unk_token", and gives its spelling.
  std::string add_role(const std::string& role, const std::string& usual) {
    const Settings owner = config_.has(role) ? config_ : roles_.has(role) ? roles_ : Settings({{role, usual}}, "");
    const json token = added_token(owner, role, true);
    add(token);
    return token["content"];
  }

  json all() const {
    json list = json::array();
    for (const auto& [content, token] : tokens_) {
      if (token.contains("id") || table_.find(content)) list.push_back(token);
    }
    return list;
  }

 private:
  void add(const json& token) { tokens_[token["content"]].update(token); }

  Settings config_;
  Settings roles_;
  const Table& table_;
  std::map<std::string, json> tokens_;
};

json read_vocab_txt(const ModelFolder& folder, Table& table) {
  const Settings config = folder.optional_settings("tokenizer_config.json");
  config.require("do_basic_tokenize", {"true"});
  config.require("never_split", {"[]"});
  config.require("tokenizer_class", {R"("BertTokenizer")", R"("BertTokenizerFast")", R"("MPNetTokenizer")",
                                     R"("DistilBertTokenizer")", R"("ElectraTokenizer")"});
  LineReader reader(folder.path_of("vocab.txt"));
  for (Line line; reader.read(line);) table.add(line.text, static_cast<std::int64_t>(table.size()));
  LooseTokens added(folder, table);
  added.add_role("pad_token", "[PAD]");
  added.add_role("mask_token", "[MASK]");
  const auto needed = [&](const std::string& role, const std::string& usual) {
    const std::string token = added.add_role(role, usual);
    if (const auto id = table.find(token)) return json::array({token, *id});
    throw std::runtime_error(folder.path_of("vocab.txt") + ": the vocabulary has no " + token);
  };
  json root{{"normalizer", {{"type", "BertNormalizer"}}}, {"pre_tokenizer", {{"type", "BertPreTokenizer"}}}};
  root["model"] = {{"type", "WordPiece"}, {"unk_token", needed("unk_token", "[UNK]")[0]}};
  root["post_processor"] = {
      {"type", "BertProcessing"}, {"cls", needed("cls_token", "[CLS]")}, {"sep", needed("sep_token", "[SEP]")}};
  root["added_tokens"] = added.all();
  return root;
}

json read_vocab_json(const ModelFolder& folder, Table& table) {
  folder.optional_settings("tokenizer_config.json")
      .require("tokenizer_class",
               {R"("GPT2Tokenizer")", R"("GPT2TokenizerFast")", R"("WhisperTokenizer")", R"("WhisperTokenizerFast")"});
  read_json(folder.path_of("vocab.json"), [&](const Keys& keys, const json& id) {
    if (keys.size() == 1) add_entry(table, keys[0], id);
    return keys.size() == 1;
  });
  LooseTokens added(folder, table);
  for (const char* role : {"unk_token", "bos_token", "eos_token", "pad_token"}) added.add_role(role, "<|endoftext|>");
  return {{"model", {{"type", "BPE"}}},
          {"pre_tokenizer", {{"type", "ByteLevel"}, {"add_prefix_space", false}}},
          {"added_tokens", added.all()}};
}

std::string read_merges_txt(const std::string& path) {
  std::string merges;
  LineReader reader(path);
  for (Line line; reader.read(line);) {
    if (!line.text.empty() && line.text.rfind("#version", 0) != 0) merges += line.text + '\n';
  }
  return merges;
}

/// In transformers, these keys of tokenizer_config.json overrule tokenizer.json.
void overrule(json& root, const Settings& config) {
  const auto copy = [&](const char* from, const char* step, const char* type, const char* to) {
    if (config.has(from) && root[step].contains("type") && root[step]["type"] == type)
      root[step][to] = config.get<bool>(from);
  };
  copy("do_lower_case", "normalizer", "BertNormalizer", "lowercase");
  copy("strip_accents", "normalizer", "BertNormalizer", "strip_accents");
  copy("tokenize_chinese_chars", "normalizer", "BertNormalizer", "handle_chinese_chars");
  copy("add_prefix_space", "pre_tokenizer", "ByteLevel", "add_prefix_space");
  json& added = root["added_tokens"];
  if (!added.is_null() && !added.is_array()) return;
  for (json& token : listed_tokens(config)) added.push_back(std::move(token));
}

}  // namespace

Description describe(const ModelFolder& folder, bool lowers_case) {
  Table table;
  std::optional<std::string> merges;
  json root;
  std::string name;
  if (name = "tokenizer.json"; folder.has(name)) {
    root = read_tokenizer_json(folder.path_of(name), table, merges.emplace());
  } else if (name = "vocab.txt"; folder.has(name)) {
    root = read_vocab_txt(folder, table);
  } else if (name = "vocab.json"; folder.has(name)) {
    root = read_vocab_json(folder, table);
    if (folder.has("merges.txt")) merges = read_merges_txt(folder.path_of("merges.txt"));
  } else {
    throw std::runtime_error(folder.path() + ": the folder has no tokenizer.json, vocab.txt or vocab.json");
  }
  overrule(root, folder.optional_settings("tokenizer_config.json"));
  if (lowers_case)
    root["normalizer"] = {{"type", "Sequence"}, {"normalizers", {{{"type", "Lowercase"}}, root["normalizer"]}}};
  return {{std::move(root), folder.path_of(name)}, std::move(table), std::move(merges)};
}

}  // namespace examples::tokens
