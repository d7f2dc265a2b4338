// Reading GGUF, the format of llama.cpp.
#pragma once

#include <axial/io/tensor_file.hpp>
#include <limits>

namespace axial {

/// A memory-mapped GGUF file, or the parts of a split one. The sizes of its tensors are listed slowest first, as in
/// PyTorch, and so in the reverse of the file's own order. Quantised tensors load as floats too.
class Gguf : public TensorFile {
 public:
  /// Reads and checks the headers. Any part of a split file, such as `a-00001-of-00003.gguf`, opens all of them. Throws
  /// `FormatError` if one is missing or broken.
  explicit Gguf(const std::string& path);

  /// The keys of the metadata, sorted.
  std::vector<std::string> keys() const;

  bool has_key(std::string_view key) const;

  /// The type of a key's value, as in "uint32" or "array of string".
  std::string type_of(std::string_view key) const;

  /// The value of `key`, which stays in the file until it is asked for. `T` is `bool`, a number, `std::string`, or a
  /// `std::vector` of one of those. Integers convert to any number that holds them, and floats to any float. Throws
  /// `FormatError` for a missing key or another type.
  template <class T>
  AXIAL_RAISES T value(std::string_view key) const {
    if constexpr (detail::mp_similar<T, std::vector<int>>::value)
      return values<typename T::value_type>(key, true);
    else
      return std::move(values<T>(key, false).front());
  }

  /// The same, or `otherwise` if the key is missing.
  template <class T>
  AXIAL_RAISES T value(std::string_view key, const detail::mp_identity_t<T>& otherwise) const {
    return has_key(key) ? value<T>(key) : otherwise;
  }

 private:
  template <class T>
  AXIAL_RAISES std::vector<T> values(std::string_view key, bool is_array) const {
    if constexpr (std::is_same_v<T, bool>) {
      return flags(key, is_array);
    } else if constexpr (std::is_integral_v<T>) {
      return converted<T>(integers(key, is_array, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
    } else if constexpr (std::is_floating_point_v<T>) {
      return converted<T>(reals(key, is_array));
    } else if constexpr (std::is_same_v<T, std::string>) {
      return strings(key, is_array);
    } else {
      return std::vector<T>(sizeof(errors::NotAGgufValue<T>));
    }
  }

  template <class T, class Wide>
  static std::vector<T> converted(const std::vector<Wide>& wide) {
    std::vector<T> narrow;
    narrow.reserve(wide.size());
    for (const Wide number : wide) narrow.push_back(static_cast<T>(number));
    return narrow;
  }

  std::vector<bool> flags(std::string_view key, bool is_array) const;
  /// Negative ones are in two's complement.
  std::vector<std::uint64_t> integers(std::string_view key, bool is_array, std::int64_t least,
                                      std::uint64_t most) const;
  std::vector<double> reals(std::string_view key, bool is_array) const;
  std::vector<std::string> strings(std::string_view key, bool is_array) const;
};

}  // namespace axial
