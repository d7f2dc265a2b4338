#include "tokenizer.hpp"

#include <algorithm>
#include <stdexcept>

#include "tokens/added_tokens.hpp"
#include "tokens/frame.hpp"
#include "tokens/pre_tokenizer.hpp"
#include "tokens/steps.hpp"
#include "tokens/word_model.hpp"
#include "utf8.hpp"

namespace examples {
namespace tokens {

struct Pipeline {
  explicit Pipeline(Description description)
      : table(std::move(description.table)),
        model(make_model(description.settings.at("model"), description.merges)),
        normalizer(description.settings),
        pre_tokenizer(description.settings),
        added(description.settings, table, normalizer),
        frame(description.settings) {
    const Settings& root = description.settings;
    const bool is_bpe = root.at("model").get<std::string>("type") == "BPE";
    if (is_bpe != pre_tokenizer.is_byte_level())
      root.refuse("pre_tokenizer", is_bpe ? "BPE is supported only after \"ByteLevel\"" : "WordPiece reads no bytes");
    for (const Settings& step : steps_of(root, "decoder", "decoders"))
      step.require("type", {is_bpe ? R"("ByteLevel")" : R"("WordPiece")"});
  }

  std::unique_ptr<const WordModel> make_model(const Settings& settings,
                                              const std::optional<std::string>& merges) const {
    settings.require("type", {R"("BPE")", R"("WordPiece")"});
    if (table.size() == 0) throw std::runtime_error(settings.file() + ": the vocabulary is empty");
    return settings.get<std::string>("type") == "BPE" ? make_byte_pairs(settings, table, merges)
                                                      : make_word_piece(settings, table);
  }

  /// Normalises the bytes from `begin` to `end`. Markup and other text do not change each other.
  MarkedText normalize(const MarkedText& raw, std::size_t begin, std::size_t end) const {
    MarkedText normal;
    for (std::size_t next = begin; begin < end; begin = next) {
      while (next < end && raw.is_markup[next] == raw.is_markup[begin]) ++next;
      normal.append(normalizer(std::string_view(raw.text).substr(begin, next - begin)), raw.is_markup[begin]);
    }
    return normal;
  }

  void append_ids(const std::vector<TextPart>& parts, std::vector<int>& ids) const {
    MarkedText raw;
    for (const TextPart& part : parts) {
      for (std::string_view unchecked = part.text; !unchecked.empty();) take_character(unchecked);
      raw.append(part.text, part.is_markup);
    }
    added.split(raw, false, ids, [&](std::size_t raw_begin, std::size_t raw_end) {
      const MarkedText normal = normalize(raw, raw_begin, raw_end);
      added.split(normal, true, ids, [&](std::size_t begin, std::size_t end) {
        pre_tokenizer.split(std::string_view(normal.text).substr(begin, end - begin),
                            [&](std::string_view word) { model->append_ids(word, ids); });
      });
    });
  }

  Table table;
  std::unique_ptr<const WordModel> model;
  Normalizer normalizer;
  PreTokenizer pre_tokenizer;
  AddedTokens added;
  Frame frame;
};

}  // namespace tokens

Tokenizer::Tokenizer(const ModelFolder& folder, bool lowers_case)
    : pipeline_(std::make_shared<tokens::Pipeline>(tokens::describe(folder, lowers_case))) {}

Tokenizer::Tokenizer(const axial::Gguf& file) : pipeline_(std::make_shared<tokens::Pipeline>(tokens::describe(file))) {}

std::vector<int> Tokenizer::encode(const std::vector<TextPart>& parts) const {
  std::vector<int> ids;
  pipeline_->append_ids(parts, ids);
  return ids;
}

Tokenizer::Encoding Tokenizer::encode_input(std::string_view text, std::size_t limit, bool is_markup) const {
  const tokens::Frame& frame = pipeline_->frame;
  if (limit < frame.before.size() + frame.after.size())
    throw std::runtime_error("a limit of " + std::to_string(limit) + " leaves no room for the tokens around a text");
  const std::size_t room = limit - frame.after.size();
  // Where nothing reaches across a space, the rest of a long text need not be looked at.
  const bool goes_by_words = pipeline_->pre_tokenizer.drops_spaces() && !pipeline_->added.spans_words();
  std::vector<int> ids = frame.before;
  while (!text.empty() && ids.size() <= room) {
    const std::string_view piece = goes_by_words ? text.substr(0, text.find(' ', room - ids.size() + 1)) : text;
    pipeline_->append_ids({{piece, is_markup}}, ids);
    text.remove_prefix(piece.size());
  }
  const bool truncated = ids.size() > room;
  if (truncated) ids.resize(room);
  ids.insert(ids.end(), frame.after.begin(), frame.after.end());
  return {std::move(ids), truncated};
}

std::size_t Tokenizer::size() const {
  const auto& added = pipeline_->added.by_id();
  return std::max<std::size_t>(pipeline_->table.size(), added.empty() ? 0 : added.rbegin()->first + 1);
}

std::optional<int> Tokenizer::find(std::string_view token) const {
  for (const auto& [id, added] : pipeline_->added.by_id()) {
    if (added.content == token) return id;
  }
  return pipeline_->table.find(token);
}

std::string Tokenizer::bytes(int id) const {
  const auto& added = pipeline_->added.by_id();
  if (const auto found = added.find(id); found != added.end()) return found->second.content;
  const std::string_view spelling = pipeline_->table.spelling(id);
  return spelling.empty() ? "" : pipeline_->model->bytes_of(spelling);
}

bool Tokenizer::is_special(int id) const {
  const auto& added = pipeline_->added.by_id();
  const auto found = added.find(id);
  return found != added.end() && found->second.is_special;
}

}  // namespace examples
