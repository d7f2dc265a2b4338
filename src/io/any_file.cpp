// Opens a file of any kind. It is apart from the readers, so that only a program that may open an npz file needs
// libzip.
#include <axial/io/gguf_file.hpp>
#include <filesystem>

#include "mapped_file.hpp"

namespace axial {

TensorFile detail::open_tensor_file(const std::string& path) {
  std::error_code unknown;
  if (std::filesystem::is_regular_file(path, unknown)) {
    const MappedFile file(path);
    const std::string_view start = file.bytes().substr(0, 9);
    // The length of a safetensors header may start with the same two bytes.
    if (start.size() > 8 && start.substr(0, 2) == "PK" && start[8] != '{') return Npz(path);
    if (start.substr(0, 4) == "GGUF") return Gguf(path);
    if (start.size() > 8 && start[8] == '{') return SafeTensors(path);
  }
  // The reader that the name stands for says best what is wrong.
  if (std::filesystem::path(path).extension() == ".gguf") return Gguf(path);
  return SafeTensors(path);
}

}  // namespace axial
