#include "settings.hpp"

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

namespace examples {
namespace {

template <class T>
struct Kind;

template <>
struct Kind<bool> {
  static std::string name() { return "true or false"; }
  static bool fits(const nlohmann::json& value) { return value.is_boolean(); }
};

template <>
struct Kind<std::int64_t> {
  static std::string name() { return "an integer"; }
  static bool fits(const nlohmann::json& value) {
    constexpr std::uint64_t largest = std::numeric_limits<std::int64_t>::max();
    return value.is_number_unsigned() ? value.get<std::uint64_t>() <= largest : value.is_number_integer();
  }
};

template <>
struct Kind<double> {
  static std::string name() { return "a number"; }
  static bool fits(const nlohmann::json& value) { return value.is_number(); }
};

template <>
struct Kind<std::string> {
  static std::string name() { return "a string"; }
  static bool fits(const nlohmann::json& value) { return value.is_string(); }
};

template <class T>
struct Kind<std::vector<T>> {
  static std::string name() { return Kind<T>::name() + " or a list of those"; }
  static bool fits(const nlohmann::json& value) {
    return value.is_array() ? std::all_of(value.begin(), value.end(), Kind<T>::fits) : Kind<T>::fits(value);
  }
};

template <class T>
void convert(const nlohmann::json& value, T& out) {
  value.get_to(out);
}

/// A single value iterates as a list of one.
template <class T>
void convert(const nlohmann::json& value, std::vector<T>& out) {
  for (const nlohmann::json& element : value) out.push_back(element.get<T>());
}

}  // namespace

Settings::Settings(nlohmann::json value, std::string file)
    : value_(std::make_shared<nlohmann::json>(std::move(value))), file_(std::move(file)) {
  if (!value_->is_structured()) throw std::runtime_error(file_ + ": it holds no JSON object");
}

std::vector<std::string> Settings::keys() const {
  std::vector<std::string> keys;
  for (const auto& item : value_->items()) keys.push_back(item.key());
  return keys;
}

const nlohmann::json* Settings::find(const std::string& key) const {
  const nlohmann::json* found = nullptr;
  if (value_->is_array()) {
    const std::size_t place = std::strtoull(key.c_str(), nullptr, 10);
    if (place < value_->size() && std::to_string(place) == key) found = &(*value_)[place];
  } else if (const auto item = value_->find(key); item != value_->end()) {
    found = &*item;
  }
  return found != nullptr && !found->is_null() ? found : nullptr;
}

bool Settings::is_null(const std::string& key) const { return value_->contains(key) && !has(key); }

template <class T>
bool Settings::holds(const std::string& key) const {
  const nlohmann::json* const value = find(key);
  return value != nullptr && Kind<T>::fits(*value);
}

template <class T>
T Settings::get(const std::string& key) const {
  if (!holds<T>(key)) refuse(key, "it must be " + Kind<T>::name());
  T out{};
  convert(*find(key), out);
  return out;
}

Settings Settings::at(const std::string& key) const {
  static const nlohmann::json empty = nlohmann::json::object();
  const nlohmann::json* const value = find(key);
  if (value != nullptr && !value->is_structured()) refuse(key, "it must be an object or a list");
  Settings inner = *this;
  inner.value_ = {value_, value != nullptr ? value : &empty};
  inner.prefix_ += key + '.';
  return inner;
}

std::vector<Settings> Settings::list(const std::string& key) const {
  const Settings array = at(key);
  if (has(key) && !array.value_->is_array()) refuse(key, "it must be a list");
  std::vector<Settings> elements;
  for (const std::string& place : array.keys()) elements.push_back(array.at(place));
  return elements;
}

void Settings::require(const std::string& key, const std::vector<std::string>& supported) const {
  const nlohmann::json* const value = find(key);
  if (value == nullptr) return;
  std::string choices;
  for (const std::string& text : supported) {
    if (*value == nlohmann::json::parse(text)) return;
    choices += (choices.empty() ? "" : &text == &supported.back() ? " or " : ", ") + text;
  }
  refuse(key, choices.empty() ? "that is not supported" : "only " + choices + " is supported");
}

void Settings::refuse(const std::string& key, const std::string& why) const {
  constexpr std::size_t longest = 120;
  const nlohmann::json* const value = find(key);
  std::string text =
      value != nullptr ? value->dump(-1, ' ', true, nlohmann::json::error_handler_t::replace) : "missing";
  if (text.size() > longest) text.replace(longest, std::string::npos, "...");
  throw std::runtime_error(file_ + ": \"" + prefix_ + key + "\" is " + text + ", but " + why);
}

#define EXAMPLES_SETTING(T)                                   \
  template bool Settings::holds<T>(const std::string&) const; \
  template T Settings::get<T>(const std::string&) const;
EXAMPLES_SETTING(bool)
EXAMPLES_SETTING(std::int64_t)
EXAMPLES_SETTING(double)
EXAMPLES_SETTING(std::string)
EXAMPLES_SETTING(std::vector<std::int64_t>)
EXAMPLES_SETTING(std::vector<double>)
EXAMPLES_SETTING(std::vector<std::string>)
#undef EXAMPLES_SETTING

}  // namespace examples
