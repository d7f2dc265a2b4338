#include "json.hpp"

namespace axial::detail::io {
namespace {

constexpr int deepest_nesting = 16;

void dismantle(json& value) noexcept {
  if (!value.is_structured()) return;
  for (json& child : value) dismantle(child);
  value.clear();
}

/// Builds a tree from the parser's events.
class Builder : public json::json_sax_t {
 public:
  Builder(const std::string& where, const std::string& what, json& root) : where_(where), what_(what), next_(&root) {}

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return add(value); }
  bool string(string_t& value) override { return add(value); }
  bool binary(binary_t& /*value*/) override { return add(nullptr); }
  bool start_object(std::size_t /*size*/) override { return open(json::value_t::object); }
  bool start_array(std::size_t /*size*/) override { return open(json::value_t::array); }
  bool end_object() override { return --depth_ >= 0; }
  bool end_array() override { return --depth_ >= 0; }

  bool key(string_t& name) override {
    json& object = *open_[depth_ - 1];
    if (object.contains(name)) refuse(where_, what_ + " has the key " + io::quoted(name) + " twice");
    next_ = &object[name];
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const json::exception& error) override {
    refuse(where_, what_ + " is no valid JSON: " + std::string(error.what()).substr(0, 200));
  }

 private:
  bool add(json value) {
    if (depth_ > 0 && open_[depth_ - 1]->is_array()) next_ = &open_[depth_ - 1]->emplace_back();
    *next_ = std::move(value);
    return true;
  }

  bool open(json::value_t type) {
    if (depth_ == deepest_nesting)
      refuse(where_, what_ + " is nested more than " + std::to_string(deepest_nesting) + " deep");
    add(type);
    open_[depth_++] = next_;
    return true;
  }

  const std::string& where_;
  const std::string& what_;
  json* next_;
  json* open_[deepest_nesting] = {};
  int depth_ = 0;
};

Table table_of(std::vector<std::int64_t> values, std::int64_t padded_size = 0, Table before_packing = nullptr) {
  return std::make_shared<const LengthTable>(LengthTable{std::move(values), padded_size, std::move(before_packing)});
}

/// Throws unless the lengths of `axis` fit the `sizes` of its tensor.
void check_lengths(const std::string& where, const StoredAxis& axis, std::size_t place,
                   const std::vector<std::int64_t>& sizes) {
  const std::vector<std::int64_t>& lengths = axis.table->values;
  std::int64_t count = 1;
  std::int64_t total = 0;
  bool fits = !axis.is_packed || axis.parents.empty();
  for (const std::int64_t parent : axis.parents) {
    fits = fits && parent < std::min<std::int64_t>(max_rank, static_cast<std::int64_t>(sizes.size())) &&
           static_cast<std::size_t>(parent) != place &&
           std::count(axis.parents.begin(), axis.parents.end(), parent) == 1 &&
           !__builtin_mul_overflow(count, sizes.data()[parent], &count);
  }
  for (const std::int64_t length : lengths) {
    fits = fits && (axis.is_packed ? length <= axis.table->padded_size && !__builtin_add_overflow(total, length, &total)
                                   : length <= sizes[place]);
  }
  if (fits && (axis.is_packed ? total == sizes[place] : count == static_cast<std::int64_t>(lengths.size()))) return;
  refuse(where, "the lengths " + describe(lengths) + " of its axis " + io::quoted(axis.name) + ", over the positions " +
                    describe(axis.parents) + ", do not fit its shape " + describe(sizes));
}

}  // namespace

// Once the other constructor has run, an exception runs the destructor.
JsonObject::JsonObject(const std::string& where, const std::string& what, std::string_view text) : JsonObject() {
  if (text.size() > longest_json)
    refuse(where,
           what + " has " + std::to_string(text.size()) + " bytes; the limit is " + std::to_string(longest_json));
  Builder builder(where, what, root_);
  json::sax_parse(text.begin(), text.end(), &builder);
  if (!root_.is_object()) refuse(where, what + " is no JSON object");
}

JsonObject::~JsonObject() { dismantle(root_); }

std::string json_string(std::string_view text) { return json(std::string(text)).dump(); }

std::string json_list(const std::vector<std::int64_t>& numbers) {
  std::string list = "[";
  for (const std::int64_t number : numbers) append_item(list, std::to_string(number));
  return list + ']';
}

void append_item(std::string& open, const std::string& item) { open.append(open.size() > 1 ? "," : "").append(item); }

std::int64_t count_in(const std::string& where, const std::string& field, const json& value) {
  if (!value.is_number_unsigned() || value.get<std::uint64_t>() > INT64_MAX)
    refuse(where, "its \"" + field + "\" holds " + value.dump().substr(0, 40) + ", which is no size");
  return value.get<std::int64_t>();
}

std::vector<std::int64_t> counts_in(const std::string& where, const json& entry, const std::string& field) {
  const auto found = entry.find(field);
  if (found == entry.end() || !found->is_array()) refuse(where, "it has no list \"" + field + "\"");
  std::vector<std::int64_t> counts;
  for (const json& value : *found) counts.push_back(count_in(where, field, value));
  return counts;
}

std::string axes_to_json(const std::vector<StoredAxis>& axes) {
  std::string record = "[";
  for (const StoredAxis& axis : axes) {
    append_item(record, "{\"name\":" + json_string(axis.name));
    if (const Table& table = axis.table) {
      record += ",\"lengths\":" + json_list(table->values) + ",\"parents\":" + json_list(axis.parents);
      if (axis.is_packed) record += ",\"packed_from\":" + std::to_string(table->padded_size);
      if (table->before_packing) record += ",\"before_packing\":" + json_list(table->before_packing->values);
    }
    record += '}';
  }
  return record + ']';
}

std::vector<StoredAxis> axes_from_json(const std::string& where, const json& record,
                                       const std::vector<std::int64_t>& sizes) {
  if (!record.is_array() || record.size() != sizes.size())
    refuse(where, "the record of its axes does not fit its shape " + describe(sizes));
  std::vector<StoredAxis> axes;
  for (const json& entry : record) {
    if (!entry.contains("name") || !entry["name"].is_string()) refuse(where, "an axis has no string \"name\"");
    StoredAxis& axis = axes.emplace_back();
    axis.name = entry["name"].get<std::string>();
    if (!entry.contains("lengths")) continue;
    axis.is_packed = entry.contains("packed_from");
    axis.parents = counts_in(where, entry, "parents");
    axis.table = table_of(
        counts_in(where, entry, "lengths"), axis.is_packed ? count_in(where, "packed_from", entry["packed_from"]) : 0,
        entry.contains("before_packing") ? table_of(counts_in(where, entry, "before_packing")) : nullptr);
    check_lengths(where, axis, axes.size() - 1, sizes);
  }
  return axes;
}

}  // namespace axial::detail::io
