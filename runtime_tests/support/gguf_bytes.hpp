// Makes the bytes of GGUF files, sound or not.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gguf_bytes {

enum ValueType : std::uint32_t { u8, i8, u16, i16, u32, i32, f32, flag, string, array, u64, i64, f64 };

template <class... Numbers>
std::string raw(Numbers... numbers) {
  return (std::string(reinterpret_cast<const char*>(&numbers), sizeof numbers) + ... + "");
}

inline std::string text(const std::string& letters) { return raw(std::uint64_t{letters.size()}) + letters; }

inline std::string key(const std::string& name, std::uint32_t type, const std::string& value) {
  return text(name) + raw(type) + value;
}

inline std::string items(std::uint32_t type, std::uint64_t count, const std::string& values) {
  return raw(type, count) + values;
}

/// The `sizes` are in the file's order, the fastest first.
inline std::string tensor(const std::string& name, const std::vector<std::uint64_t>& sizes, std::uint32_t type,
                          std::uint64_t offset = 0) {
  std::string entry = text(name) + raw(static_cast<std::uint32_t>(sizes.size()));
  for (const std::uint64_t size : sizes) entry += raw(size);
  return entry + raw(type, offset);
}

inline std::string file(const std::vector<std::string>& keys, const std::vector<std::string>& tensors = {},
                        const std::string& data = "", std::size_t alignment = 32) {
  std::string header = "GGUF" + raw(std::uint32_t{3}, std::uint64_t{tensors.size()}, std::uint64_t{keys.size()});
  for (const std::string& entry : keys) header += entry;
  for (const std::string& entry : tensors) header += entry;
  header.resize((header.size() + alignment - 1) / alignment * alignment);
  return header + data;
}

/// The keys of the part `number`, from 0, of `count` that have `tensors` in all.
inline std::vector<std::string> split_keys(std::uint16_t number, std::uint16_t count, std::int32_t tensors) {
  return {key("split.no", u16, raw(number)), key("split.count", u16, raw(count)),
          key("split.tensors.count", i32, raw(tensors))};
}

/// A block of Q8_0 with the values `first / 2`, `(first + 1) / 2` and so on.
inline std::string q8_block(int first) {
  std::string block = raw(std::uint16_t{0x3800});
  for (int i = 0; i < 32; ++i) block += static_cast<char>(first + i);
  return block;
}

}  // namespace gguf_bytes
