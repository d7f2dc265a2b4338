// Zip archives of npy files, through libzip.
#include <zip.h>

#include <cerrno>
#include <mutex>

#include "atomic_file.hpp"
#include "mapped_file.hpp"
#include "narrow_floats.hpp"
#include "npy.hpp"

namespace axial {
namespace detail::io {
namespace {

constexpr std::string_view suffix = ".npy";
// Deflate cannot shrink data by more than the first ratio, and numbers seldom shrink by more than the second.
constexpr std::uint64_t highest_ratio = 1032;
constexpr std::uint64_t usual_ratio = 8;

using Zip = std::unique_ptr<zip_t, void (*)(zip_t*)>;

struct ZipError : zip_error_t {
  ZipError() : zip_error_t{} { zip_error_init(this); }
  ZipError(const ZipError&) = delete;
  ZipError& operator=(const ZipError&) = delete;
  ~ZipError() { zip_error_fini(this); }
};

/// Takes `source` over. The result is null if it fails.
Zip open_zip(zip_source_t* source, int flags, ZipError& error) {
  Zip zip(source ? zip_open_from_source(source, flags, &error) : nullptr, zip_discard);
  if (!zip) zip_source_free(source);
  return zip;
}

/// An open archive. libzip lets one thread use it at a time.
struct Archive {
  explicit Archive(const std::string& path) : file(path) {
    // libzip takes an empty file for an empty archive.
    if (file.bytes().empty()) refuse(path, "the file has 0 bytes, too few for an npz archive");
    ZipError error;
    zip = open_zip(zip_source_buffer_create(file.bytes().data(), file.bytes().size(), 0, &error), ZIP_RDONLY, error);
    if (zip) return;
    const bool starts_right = file.bytes().substr(0, 2) == "PK";
    if (!starts_right) refuse_other_format(path, file.bytes(), "npz");
    refuse(path, std::string(starts_right ? "the archive is truncated or broken: " : "this is no npz file: ") +
                     zip_error_strerror(&error));
  }

  MappedFile file;
  Zip zip{nullptr, zip_discard};
  std::mutex mutex;
  /// The bytes that were read since the pages of the file were last given back.
  std::size_t unreleased = 0;
};

/// Reads one file of an archive from its start.
class Member {
 public:
  Member(Archive& archive, zip_uint64_t index, std::string where) : archive_(archive), where_(std::move(where)) {
    const std::lock_guard<std::mutex> lock(archive_.mutex);
    file_ = zip_fopen_index(archive.zip.get(), index, 0);
    if (!file_) refuse(where_, std::string("cannot open it in the archive: ") + zip_strerror(archive.zip.get()));
  }
  Member(const Member&) = delete;
  Member& operator=(const Member&) = delete;
  ~Member() {
    const std::lock_guard<std::mutex> lock(archive_.mutex);
    zip_fclose(file_);
  }

  std::size_t position() const { return position_; }

  /// The next `count` bytes, or those that are left.
  std::string_view next(std::size_t count) {
    buffer_.resize(count);
    std::size_t filled = 0;
    const std::lock_guard<std::mutex> lock(archive_.mutex);
    for (zip_int64_t got = 1; filled < count && got > 0; filled += static_cast<std::size_t>(got)) {
      got = zip_fread(file_, &buffer_[filled], count - filled);
      if (got < 0) refuse(where_, std::string("its data are damaged: ") + zip_file_strerror(file_));
    }
    position_ += filled;
    archive_.unreleased += filled;
    // libzip does not say where it has read, and giving back all takes time in proportion to the file.
    if (archive_.unreleased >= std::max(std::size_t{1} << 20, archive_.file.bytes().size() / 128)) {
      archive_.file.release(archive_.file.bytes());
      archive_.unreleased = 0;
    }
    return {buffer_.data(), filled};
  }

  std::string_view exactly(std::size_t count) {
    const std::string_view bytes = next(count);
    if (bytes.size() < count) refuse(where_, "it holds less than the archive claims: it is truncated");
    return bytes;
  }

  void read(std::size_t size, const Reader& reader) {
    constexpr std::size_t piece = std::size_t{256} << 10;
    for (std::size_t at = 0; at < size; at += piece) reader(exactly(std::min(piece, size - at)));
  }

 private:
  Archive& archive_;
  std::string where_;
  zip_file_t* file_;
  std::size_t position_ = 0;
  std::string buffer_;
};

/// The source of an array that lies between the bytes `begin` and `end` of a member.
struct MemberSource {
  void operator()(std::size_t start, std::size_t size, const Reader& reader) {
    // Deflate cannot go back.
    if (!member || member->position() > begin + start) member = std::make_shared<Member>(*archive, index, where);
    member->read(begin + start - member->position(), [](std::string_view /*skipped*/) {});
    member->read(size, reader);
    // This checks the checksum too.
    if (member->position() == end && !member->next(1).empty()) refuse(where, "it holds more than its shape needs");
  }

  std::shared_ptr<Archive> archive;
  zip_uint64_t index;
  std::string where;
  std::size_t begin;
  std::size_t end;
  std::shared_ptr<Member> member = nullptr;
};

Array read_member(const std::shared_ptr<Archive>& archive, const zip_stat_t& status, const std::string& where,
                  const Dtype& untyped) {
  if (status.comp_method != ZIP_CM_STORE && status.comp_method != ZIP_CM_DEFLATE)
    refuse(where, "its compression method " + std::to_string(status.comp_method) + " is not NumPy's");
  if (status.size / (status.comp_method == ZIP_CM_STORE ? 1 : highest_ratio) > status.comp_size) {
    refuse(where, "it claims " + std::to_string(status.size) + " bytes, which its " + std::to_string(status.comp_size) +
                      " bytes in the archive cannot hold");
  }
  Member member(*archive, status.index, where);
  std::string header(member.next(npy_prefix));
  const std::size_t start = npy_header_size(where, header, status.size);
  header += member.exactly(start - std::min(start, header.size()));
  Array array = parse_npy_header(where, std::string_view(header).substr(0, start), status.size, untyped);
  array.is_doubtful = status.size / usual_ratio > status.comp_size;
  const std::size_t end = start + static_cast<std::size_t>(byte_count(where, array));
  array.open = [source = MemberSource{archive, status.index, where, start, end}] { return source; };
  return array;
}

Contents read_archive(const std::string& path, const Dtype& untyped) {
  const auto archive = std::make_shared<Archive>(path);
  Contents file{path, {}, {}};
  std::uint64_t unclaimed = archive->file.bytes().size();
  const auto count = static_cast<zip_uint64_t>(zip_get_num_entries(archive->zip.get(), 0));
  for (zip_uint64_t index = 0; index < count; ++index) {
    zip_stat_t status;
    if (zip_stat_index(archive->zip.get(), index, 0, &status) != 0)
      refuse(path, std::string("the archive is broken: ") + zip_strerror(archive->zip.get()));
    if (status.comp_size > unclaimed)
      refuse(path, "the files in the archive claim more bytes than it has: they are truncated, or overlap");
    unclaimed -= status.comp_size;
    std::string_view name = status.name;
    if (name.size() < suffix.size() || name.substr(name.size() - suffix.size()) != suffix) continue;
    name.remove_suffix(suffix.size());
    file.arrays[std::string(name)] = read_member(archive, status, about(path, name), untyped);
  }
  if (count > 0 && file.arrays.empty())
    refuse(path, "this is a zip archive without npy files, such as a PyTorch checkpoint");
  return file;
}

/// Lets libzip write to an `AtomicFile`, which it takes for a file that does not exist yet.
struct Sink {
  static zip_int64_t call(void* self, void* data, zip_uint64_t length, zip_source_cmd_t command) noexcept {
    auto& sink = *static_cast<Sink*>(self);
    try {
      return sink.serve(data, length, command);
    } catch (...) {
      sink.failure = std::current_exception();
      zip_error_set(&sink.error, ZIP_ER_WRITE, 0);
      return -1;
    }
  }

  zip_int64_t serve(void* data, zip_uint64_t length, zip_source_cmd_t command) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
      case ZIP_SOURCE_ERROR: return zip_error_to_data(&error, data, length);
      case ZIP_SOURCE_STAT: zip_error_set(&error, ZIP_ER_READ, ENOENT); return -1;
      case ZIP_SOURCE_WRITE:
        file.write({static_cast<const char*>(data), length});
        return static_cast<zip_int64_t>(length);
      case ZIP_SOURCE_TELL_WRITE: return file.seek(0, SEEK_CUR);
      case ZIP_SOURCE_SEEK_WRITE: {
        const auto& target = *static_cast<const zip_source_args_seek_t*>(data);
        file.seek(target.offset, target.whence);
        return 0;
      }
      default: return 0;
    }
  }

  AtomicFile file;
  ZipError error;
  std::exception_ptr failure;
};

void write_archive(const std::string& path, const std::vector<NamedTensor>& tensors, Compression compression) {
  check_names(path, tensors);
  Sink sink{AtomicFile(path), {}, {}};
  std::vector<NpyImage> images;
  images.reserve(tensors.size());
  ZipError error;
  Zip zip = open_zip(zip_source_function_create(&Sink::call, &sink, &error), ZIP_CREATE | ZIP_TRUNCATE, error);
  const auto check = [&](bool succeeded) {
    if (sink.failure) std::rethrow_exception(sink.failure);
    if (!succeeded)
      refuse(path,
             std::string("cannot write the archive: ") + (zip ? zip_strerror(zip.get()) : zip_error_strerror(&error)));
  };
  check(zip != nullptr);
  for (const NamedTensor& tensor : tensors) {
    const std::string name = tensor.name() + std::string(suffix);
    if (name.find('\0') != std::string::npos)
      refuse(path, "the name " + io::quoted(tensor.name()) + " holds a zero byte");
    const NpyImage& image = images.emplace_back(npy_image(outgoing_of(tensor)));
    const auto fragment = [](std::string_view bytes) {
      return zip_buffer_fragment_t{reinterpret_cast<zip_uint8_t*>(const_cast<char*>(bytes.data())), bytes.size()};
    };
    const zip_buffer_fragment_t parts[] = {fragment(image.header), fragment(image.data)};
    zip_source_t* const source = zip_source_buffer_fragment(zip.get(), parts, 2, 0);
    const zip_int64_t index = source ? zip_file_add(zip.get(), name.c_str(), source, ZIP_FL_ENC_UTF_8) : -1;
    if (index < 0) zip_source_free(source);
    check(index >= 0);
    const bool deflates = compression == Compression::deflate;
    check(zip_set_file_compression(zip.get(), static_cast<zip_uint64_t>(index),
                                   deflates ? ZIP_CM_DEFLATE : ZIP_CM_STORE, deflates ? 6 : 0) == 0);
  }
  const bool closed = zip_close(zip.get()) == 0;
  if (closed) (void)zip.release();  // NOLINT(bugprone-unused-return-value): closing has freed it
  check(closed);
  // libzip writes no archive without files.
  if (tensors.empty()) sink.file.write(std::string("PK\5\6").append(18, '\0'));
  sink.file.commit();
}

}  // namespace
}  // namespace detail::io

Npz::Npz(const std::string& path)
    : TensorFile(
          std::make_shared<const detail::io::Contents>(detail::io::read_archive(path, detail::io::unknown_dtype))) {}

Npz::Npz(const std::string& path, NarrowFloat format)
    : TensorFile(
          std::make_shared<const detail::io::Contents>(detail::io::read_archive(path, detail::io::dtype_of(format)))) {}

void save_npz(const std::string& path, const std::vector<NamedTensor>& tensors, Compression compression) {
  detail::io::write_archive(path, tensors, compression);
}

}  // namespace axial
