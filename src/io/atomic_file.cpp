#include "atomic_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <axial/shape/error.hpp>
#include <cerrno>
#include <filesystem>

namespace axial::detail {

namespace fs = std::filesystem;

template <class Create>
void AtomicFile::take_name(Create create) {
  static std::atomic<unsigned> count{0};
  for (;;) {
    std::string name = folder_ + "/.axial-" + std::to_string(getpid()) + '-' + std::to_string(count++) + ".part";
    if (create(name.c_str())) return name_.swap(name);
    check(errno == EEXIST);
  }
}

AtomicFile::AtomicFile(std::string path) : path_(std::move(path)) {
  struct stat old {};
  const bool exists = stat(path_.c_str(), &old) == 0;
  check(exists || (errno == ENOENT && !path_.empty()));
  if (exists && !S_ISREG(old.st_mode)) fail(S_ISDIR(old.st_mode) ? "it is a directory" : "it is not a regular file");
  check(!exists || access(path_.c_str(), W_OK) == 0);
  fs::path target = path_;
  std::error_code no_link;
  for (fs::path next = fs::read_symlink(target, no_link); !no_link; next = fs::read_symlink(target, no_link))
    target = target.parent_path() / next;
  target_ = target;
  folder_ = target.has_parent_path() ? target.parent_path() : ".";

  const mode_t mode = exists ? old.st_mode & 0777 : 0666;
#ifdef O_TMPFILE
  if (access("/proc/self/fd", X_OK) == 0) descriptor_ = open(folder_.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
#endif
  if (descriptor_ < 0)
    take_name([&](const char* name) {
      return (descriptor_ = open(name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode)) >= 0;
    });
  if (exists) fchmod(descriptor_, mode);
}

AtomicFile::~AtomicFile() {
  close(descriptor_);
  if (!name_.empty()) unlink(name_.c_str());
}

void AtomicFile::fail(const std::string& cause) const {
  throw FormatError(path_ + ": cannot write the file: " + cause);
}

void AtomicFile::check(bool succeeded) const {
  if (!succeeded) fail(std::generic_category().message(errno));
}

void AtomicFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    check(written >= 0 || errno == EINTR);
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

std::int64_t AtomicFile::seek(std::int64_t offset, int whence) {
  const off_t position = lseek(descriptor_, offset, whence);
  check(position >= 0);
  return position;
}

void AtomicFile::commit() {
  check(fsync(descriptor_) == 0);
  if (name_.empty()) {
    const std::string own = "/proc/self/fd/" + std::to_string(descriptor_);
    take_name([&](const char* name) { return linkat(AT_FDCWD, own.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0; });
  }
  check(std::rename(name_.c_str(), target_.c_str()) == 0);
  name_.clear();
  // The file is in its place. This only makes that outlast a loss of power, where the folder allows it.
  const int folder = open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

}  // namespace axial::detail
