#include <algorithm>
#include <axial/io/file_parts.hpp>

#include "array.hpp"

namespace axial::detail {
namespace {

bool is_all(const FileRange& range) { return range.end - range.begin == range.size; }

/// Where the bytes of a box lie in those of its array: in runs of one size.
class BoxRuns {
 public:
  /// The `ranges` are in the order of the storage, and not all of them are whole.
  BoxRuns(const std::string& where, const io::Dtype& dtype, std::vector<FileRange> ranges) {
    std::int64_t inner = 1;
    for (; is_all(ranges.back()); ranges.pop_back()) inner *= ranges.back().size;
    const auto bytes = [&](std::int64_t count) {
      if (dtype.blocks && count % info_of(*dtype.blocks).block_values != 0)
        throw ShapeError(where + ": a part of it cannot end within a block of " + name_of(*dtype.blocks));
      return static_cast<std::size_t>(dtype.blocks ? bytes_of(*dtype.blocks, count) : count * dtype.size);
    };
    const FileRange last = ranges.back();
    ranges.pop_back();
    first_ = bytes(last.begin * inner);
    size_ = run_ = bytes((last.end - last.begin) * inner);
    array_size_ = bytes(last.size * inner);
    for (auto range = ranges.rbegin(); range != ranges.rend(); ++range) {
      loops_.push_back({static_cast<std::size_t>(range->end - range->begin), array_size_});
      first_ += static_cast<std::size_t>(range->begin) * array_size_;
      size_ *= loops_.back().count;
      array_size_ *= static_cast<std::size_t>(range->size);
    }
  }

  /// As an `io::Source`. It asks that of the `array` once, as each call costs a mapped file its pages, and passes over
  /// the gaps without touching them.
  void read(const io::Source& array, std::size_t start, std::size_t size, const io::Reader& reader) const {
    if (size == 0) return;
    const std::size_t end = start + size;
    std::size_t position = place_of(start);
    array(position, place_of(end - 1) + 1 - position, [&](std::string_view piece) {
      while (start < end && place_of(start) < position + piece.size()) {
        const std::string_view run =
            piece.substr(place_of(start) - position, std::min(run_ - start % run_, end - start));
        reader(run);
        start += run.size();
      }
      position += piece.size();
    });
    // An archive compares its checksum at the end.
    if (end == size_) array(array_size_, 0, [](std::string_view /*nothing*/) {});
  }

 private:
  struct Loop {
    std::size_t count;
    std::size_t stride;
  };

  std::size_t place_of(std::size_t selected) const {
    std::size_t place = first_ + selected % run_;
    std::size_t run = selected / run_;
    for (const Loop& loop : loops_) {
      place += run % loop.count * loop.stride;
      run /= loop.count;
    }
    return place;
  }

  std::size_t first_;
  std::size_t run_;
  std::size_t size_;
  std::size_t array_size_;
  /// The innermost first.
  std::vector<Loop> loops_;
};

}  // namespace

TensorFile FileParts::cut(const TensorFile& file, std::string_view name, const FileBox& box) {
  io::Array part = io::array_named(file.contents(), name);
  std::vector<FileRange> ranges;
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    part.shape[axis] = 1;
    for (const FileRange& range : box[axis]) part.shape[axis] *= range.end - range.begin;
    ranges.insert(part.is_column_major ? ranges.begin() : ranges.end(), box[axis].begin(), box[axis].end());
  }
  if (std::all_of(ranges.begin(), ranges.end(), is_all)) return file;
  part.axes.clear();
  part.open = [open = part.open, runs = BoxRuns(io::about(file.path(), name), part.dtype, ranges)] {
    return [array = open(), runs](std::size_t start, std::size_t size, const io::Reader& reader) {
      runs.read(array, start, size, reader);
    };
  };
  return TensorFile(std::make_shared<io::Contents>(io::Contents{file.path(), {{std::string(name), part}}, {}}));
}

}  // namespace axial::detail
