#include "json.hpp"

#include <fstream>

#include "files.hpp"

namespace examples {
namespace {

using nlohmann::json;

class TreeBuilder final : public json::json_sax_t {
 public:
  explicit TreeBuilder(const TakeJson& take) : take_(take) {}

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(std::int64_t value) override { return add(value); }
  bool number_unsigned(std::uint64_t value) override { return add(value); }
  bool number_float(double value, const std::string& /*text*/) override { return add(value); }
  bool string(std::string& value) override { return add(value); }
  bool binary(json::binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(json::object()); }
  bool start_array(std::size_t /*size*/) override { return open(json::array()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(std::string& name) override {
    keys_.back() = name;
    return true;
  }

  bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const json::exception& error) override {
    // It quotes what it read last, which may be long and no text.
    const std::string what = error.what();
    const std::size_t start = what.find("] ") + 2;
    throw std::runtime_error("it is no JSON: " + what.substr(start, what.find("; last read") - start));
  }

  json take_root() { return std::move(root_); }

 private:
  bool open(json empty) {
    if (open_.size() == 100) throw std::runtime_error("it nests more than 100 deep");
    open_.push_back(std::move(empty));
    keys_.emplace_back();
    return true;
  }

  bool close() {
    json value = std::move(open_.back());
    open_.pop_back();
    keys_.pop_back();
    return add(std::move(value));
  }

  bool add(json value) {
    if (take_ && take_(keys_, value)) return true;
    if (open_.empty())
      root_ = std::move(value);
    else if (open_.back().is_array())
      open_.back().push_back(std::move(value));
    else
      open_.back()[keys_.back()] = std::move(value);
    return true;
  }

  const TakeJson& take_;
  std::vector<json> open_;
  std::vector<std::string> keys_;
  json root_;
};

}  // namespace

json read_json(const std::string& path, const TakeJson& take) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error(path + ": " + errno_text());
  TreeBuilder builder(take);
  naming_file(path, [&] { json::sax_parse(file, &builder); });
  return builder.take_root();
}

}  // namespace examples
