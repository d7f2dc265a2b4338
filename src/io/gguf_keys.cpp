#include "gguf_keys.hpp"

#include <axial/io/gguf_file.hpp>
#include <cstring>

namespace axial {
namespace detail::io {
namespace {

constexpr std::size_t longest_gguf_header = 100'000'000;
constexpr std::size_t longest_gguf_name = 65535;
constexpr int deepest_array = 16;

enum class Holds : std::uint8_t { unsigned_integer, signed_integer, real, flag, text, array };

struct ValueType {
  const char* name;
  Holds holds;
  /// For a string or an array, that of an empty one.
  std::size_t size;
};

/// In the order of their numbers.
constexpr ValueType value_types[] = {
    {"uint8", Holds::unsigned_integer, 1},
    {"int8", Holds::signed_integer, 1},
    {"uint16", Holds::unsigned_integer, 2},
    {"int16", Holds::signed_integer, 2},
    {"uint32", Holds::unsigned_integer, 4},
    {"int32", Holds::signed_integer, 4},
    {"float32", Holds::real, 4},
    {"bool", Holds::flag, 1},
    {"string", Holds::text, 8},
    {"array", Holds::array, 12},
    {"uint64", Holds::unsigned_integer, 8},
    {"int64", Holds::signed_integer, 8},
    {"float64", Holds::real, 8},
};

std::string about_key(const std::string& path, std::string_view key) { return path + ": key " + io::quoted(key); }

const ValueType& read_value_type(GgufFields& fields) {
  const std::uint64_t number = fields.number(4, "its type");
  if (number >= std::size(value_types))
    refuse(fields.where(), "its type has the number " + std::to_string(number) + ", which GGUF does not define");
  return value_types[number];
}

void skip_values(GgufFields& fields, const ValueType& type, std::uint64_t count, int depth) {
  if (type.holds == Holds::text) {
    for (std::uint64_t i = 0; i < count; ++i) fields.text("a string");
  } else if (type.holds == Holds::array) {
    if (depth == deepest_array)
      refuse(fields.where(), "its arrays are nested more than " + std::to_string(deepest_array) + " deep");
    for (std::uint64_t i = 0; i < count; ++i) {
      const ValueType& item = read_value_type(fields);
      skip_values(fields, item, fields.count(item.size, "items"), depth + 1);
    }
  } else {
    fields.bytes(count * type.size, "its value");
  }
}

template <class Real>
double real_from(std::uint64_t bits) {
  Real real = 0;
  std::memcpy(&real, &bits, sizeof real);
  return real;
}

/// The value of one key: a single item, or an array of them.
class GgufValue {
 public:
  GgufValue(const GgufKeys& keys, std::string_view key)
      : keys_(keys), bytes_(find(keys, key)), fields_(about_key(keys.path, key), bytes_, 0) {
    item_ = &read_value_type(fields_);
    is_array_ = item_->holds == Holds::array;
    if (!is_array_) return;
    item_ = &read_value_type(fields_);
    count_ = fields_.count(item_->size, "items");
  }

  std::string type() const { return (is_array_ ? "array of " : "") + std::string(item_->name); }

  std::vector<bool> flags(bool as_array) {
    return all<bool>(as_array, item_->holds == Holds::flag, "bool", [&] {
      const std::uint64_t byte = bits();
      if (byte > 1) refuse(fields_.where(), "a bool has the byte " + std::to_string(byte) + ", not 0 or 1");
      return byte == 1;
    });
  }

  std::vector<std::uint64_t> integers(bool as_array, std::int64_t least, std::uint64_t most) {
    return all<std::uint64_t>(as_array, is_integer(), "integer", [&] {
      const std::uint64_t number = bits();
      const bool is_negative = item_->holds == Holds::signed_integer && static_cast<std::int64_t>(number) < 0;
      if (is_negative ? static_cast<std::int64_t>(number) >= least : number <= most) return number;
      refuse(fields_.where(),
             "the value " + (is_negative ? std::to_string(static_cast<std::int64_t>(number)) : std::to_string(number)) +
                 " is not between " + std::to_string(least) + " and " + std::to_string(most));
    });
  }

  std::vector<double> reals(bool as_array) {
    return all<double>(as_array, is_integer() || item_->holds == Holds::real, "number", [&] {
      const std::uint64_t number = bits();
      if (item_->holds == Holds::unsigned_integer) return static_cast<double>(number);
      if (item_->holds == Holds::signed_integer) return static_cast<double>(static_cast<std::int64_t>(number));
      return item_->size == sizeof(float) ? real_from<float>(number) : real_from<double>(number);
    });
  }

  std::vector<std::string> strings(bool as_array) {
    return all<std::string>(as_array, item_->holds == Holds::text, "string",
                            [&] { return std::string(fields_.text("a string")); });
  }

 private:
  static std::string_view find(const GgufKeys& keys, std::string_view key) {
    const auto found = keys.values.find(key);
    if (found == keys.values.end())
      refuse(about_key(keys.path, key), "the file has no such key" + suggestion(keys_of(keys.values), key));
    return found->second;
  }

  bool is_integer() const { return item_->holds == Holds::unsigned_integer || item_->holds == Holds::signed_integer; }

  /// Those of the next item, with its sign extended.
  std::uint64_t bits() {
    const std::uint64_t sign = item_->holds == Holds::signed_integer ? std::uint64_t{1} << (8 * item_->size - 1) : 0;
    return (fields_.number(item_->size, "its value") ^ sign) - sign;
  }

  template <class T, class Next>
  std::vector<T> all(bool as_array, bool converts, const std::string& asked, const Next& next) {
    if (as_array != is_array_ || !converts)
      refuse(fields_.where(), "its type is " + type() + ", not " + (as_array ? "array of " : "") + asked);
    std::vector<T> items;
    items.reserve(count_);
    for (std::uint64_t i = 0; i < count_; ++i) items.push_back(next());
    keys_.mapping->release(bytes_);
    return items;
  }

  const GgufKeys& keys_;
  std::string_view bytes_;
  GgufFields fields_;
  const ValueType* item_;
  bool is_array_;
  std::uint64_t count_ = 1;
};

}  // namespace

std::string_view GgufFields::bytes(std::uint64_t size, const char* what) {
  if (size > file_.size() - position_) {
    refuse(where_, what + (" needs " + std::to_string(size)) + " bytes, but only " +
                       std::to_string(file_.size() - position_) + " follow: the file is truncated or broken");
  }
  if (position_ + size > longest_gguf_header)
    refuse(where_, what + (" ends beyond the limit of a header, " + std::to_string(longest_gguf_header)) + " bytes");
  return file_.substr(std::exchange(position_, position_ + size), size);
}

std::string_view GgufFields::name(const char* what) {
  const std::string_view found = text(what);
  if (found.size() > longest_gguf_name) {
    refuse(where_, what + (" has " + std::to_string(found.size())) + " bytes; the limit is " +
                       std::to_string(longest_gguf_name));
  }
  return found;
}

std::uint64_t GgufFields::count(std::size_t size, const char* items) {
  const std::uint64_t claimed = number(8, "a count");
  const auto claim = [&] { return "it claims " + std::to_string(claimed) + ' ' + items; };
  if (claimed > (file_.size() - position_) / size) {
    refuse(where_, claim() + ", but only " + std::to_string(file_.size() - position_) +
                       " bytes follow: the file is truncated or broken");
  }
  if (claimed > (longest_gguf_header - position_) / size)
    refuse(where_, claim() + ", but the limit of a header is " + std::to_string(longest_gguf_header) + " bytes");
  return claimed;
}

GgufKeys::GgufKeys(std::string file_path, std::shared_ptr<const MappedFile> file, GgufFields& fields,
                   std::uint64_t count)
    : path(std::move(file_path)), mapping(std::move(file)) {
  for (std::uint64_t i = 0; i < count; ++i) {
    fields.enter(path);
    const std::string_view key = fields.name("a key");
    const auto [entry, is_new] = values.emplace(key, "");
    if (!is_new) refuse(path, "the header has the key " + io::quoted(key) + " twice");
    fields.enter(about_key(path, key));
    const std::size_t start = fields.position();
    skip_values(fields, read_value_type(fields), 1, 0);
    entry->second = mapping->bytes().substr(start, fields.position() - start);
  }
}

std::uint64_t GgufKeys::count_at(std::string_view key, std::uint64_t otherwise) const {
  return values.count(key) == 0 ? otherwise : GgufValue(*this, key).integers(false, 0, UINT32_MAX).front();
}

}  // namespace detail::io

std::vector<std::string> Gguf::keys() const { return detail::io::keys_of(contents().keys->values); }

bool Gguf::has_key(std::string_view key) const { return contents().keys->values.count(key) > 0; }

std::string Gguf::type_of(std::string_view key) const { return detail::io::GgufValue(*contents().keys, key).type(); }

std::vector<bool> Gguf::flags(std::string_view key, bool is_array) const {
  return detail::io::GgufValue(*contents().keys, key).flags(is_array);
}

std::vector<std::uint64_t> Gguf::integers(std::string_view key, bool is_array, std::int64_t least,
                                          std::uint64_t most) const {
  return detail::io::GgufValue(*contents().keys, key).integers(is_array, least, most);
}

std::vector<double> Gguf::reals(std::string_view key, bool is_array) const {
  return detail::io::GgufValue(*contents().keys, key).reals(is_array);
}

std::vector<std::string> Gguf::strings(std::string_view key, bool is_array) const {
  return detail::io::GgufValue(*contents().keys, key).strings(is_array);
}

}  // namespace axial
