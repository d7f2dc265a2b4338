#include "mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <axial/shape/error.hpp>
#include <cerrno>
#include <system_error>

namespace axial::detail {

MappedFile::MappedFile(const std::string& path) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status {};
  std::string problem;
  if (descriptor < 0 || fstat(descriptor, &status) != 0) {
    problem = std::generic_category().message(errno);
  } else if (!S_ISREG(status.st_mode)) {
    problem = S_ISDIR(status.st_mode) ? "it is a directory" : "it is not a regular file";
  } else if (status.st_size > 0) {
    size_ = static_cast<std::size_t>(status.st_size);
    data_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data_ == MAP_FAILED) problem = std::generic_category().message(errno);
  }
  if (descriptor >= 0) close(descriptor);
  if (!problem.empty()) throw FormatError(path + ": cannot read the file: " + problem);
}

MappedFile::~MappedFile() {
  if (data_) munmap(data_, size_);
}

void MappedFile::read(std::string_view part, const std::function<void(std::string_view)>& reader) const {
  constexpr std::size_t piece_size = std::size_t{512} << 10;
  for (std::size_t at = 0; at < part.size(); at += piece_size) {
    const std::string_view piece = part.substr(at, piece_size);
    reader(piece);
    release(piece);
  }
}

void MappedFile::release(std::string_view part) const {
  if (part.empty()) return;
  // Reading one page may map all the others of its page table, so those go too. They can still be read again.
  constexpr std::size_t around = std::size_t{2} << 20;
  const auto start = static_cast<std::size_t>(part.data() - bytes().data());
  const std::size_t first = start - std::min(start, reinterpret_cast<std::uintptr_t>(part.data()) % around);
  const std::size_t end = start + part.size() + -reinterpret_cast<std::uintptr_t>(part.data() + part.size()) % around;
  madvise(static_cast<char*>(data_) + first, std::min(end, size_) - first, MADV_DONTNEED);
}

}  // namespace axial::detail
