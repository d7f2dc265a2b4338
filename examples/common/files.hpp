// The files that the example programs read. "-" is standard input.
#pragma once

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <system_error>

namespace examples {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// Null if it cannot be opened, and then `errno` says why.
inline File open_file(const std::string& path) {
  if (path == "-") return {stdin, [](std::FILE* /*kept*/) { return 0; }};
  return {std::fopen(path.c_str(), "rb"), [](std::FILE* file) { return std::fclose(file); }};
}

inline std::string errno_text() { return std::generic_category().message(errno); }

/// Runs `work`, and puts `path` before the message of its error.
template <class Work>
auto naming_file(const std::string& path, Work work) {
  try {
    return work();
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(path + ": " + error.what());
  }
}

/// Whether `path` is standard input, a pipe or a device, which can be read only once.
inline bool is_stream(const std::string& path) {
  std::error_code ignored;
  return path == "-" || std::filesystem::is_other(path, ignored);
}

}  // namespace examples
