#include "frame.hpp"

#include "common/files.hpp"
#include "steps.hpp"
#include "table.hpp"

namespace examples::tokens {
namespace {

void append_ids_at(const Settings& owner, const std::string& key, std::vector<int>& ids) {
  for (const std::int64_t id : owner.get<std::vector<std::int64_t>>(key))
    ids.push_back(naming_file(owner.file(), [&] { return checked_id(id); }));
}

void read_template(const Settings& step, std::vector<int>& before, std::vector<int>& after) {
  int texts = 0;
  for (const Settings& item : step.list("single")) {
    const Settings piece = item.at(item.has("Sequence") ? "Sequence" : "SpecialToken");
    piece.require("type_id", {"0"});
    if (item.has("Sequence"))
      ++texts;
    else
      append_ids_at(step.at("special_tokens").at(piece.get<std::string>("id")), "ids", texts == 0 ? before : after);
  }
  if (texts != 1) step.refuse("single", "it must hold the text once");
}

}  // namespace

Frame::Frame(const Settings& root) {
  for (const Settings& step : steps_of(root, "post_processor", "processors")) {
    step.require("type",
                 {R"("BertProcessing")", R"("ByteLevel")", R"("RobertaProcessing")", R"("TemplateProcessing")"});
    const auto type = step.get<std::string>("type");
    // That one changes only the tokens' offsets in the text.
    if (type == "ByteLevel") continue;
    if (!before.empty() || !after.empty()) step.refuse("type", "only one step may add tokens");
    if (type == "TemplateProcessing") {
      read_template(step, before, after);
    } else {
      append_ids_at(step.at("cls"), "1", before);
      append_ids_at(step.at("sep"), "1", after);
    }
  }
}

}  // namespace examples::tokens
