#include <algorithm>
#include <axial/distributed/census.hpp>
#include <axial/distributed/file_parts.hpp>
#include <numeric>

namespace axial::detail::ranks {
namespace {

bool has_others(const Job* job) { return job && job->size() > 1; }

const Line& line_named(const std::vector<Line>& lines, Signature name) {
  return *std::find_if(lines.begin(), lines.end(), [&](const Line& line) { return line.name == name; });
}

std::string sizes_text(const Words& sizes) {
  std::string text;
  for (const std::int64_t size : sizes) text += (text.empty() ? "" : ", ") + std::to_string(size);
  return '[' + text + ']';
}

Words whole_sizes(const FileBox& box) {
  Words sizes;
  for (const std::vector<FileRange>& ranges : box) {
    sizes.push_back(1);
    for (const FileRange& range : ranges) sizes.back() *= range.size;
  }
  return sizes;
}

/// This rank's range of an axis, of which each rank of the job has told its size as the word `index`.
FileRange range_in(const Line& line, const std::vector<Words>& told, std::size_t index) {
  FileRange own{0, 0, 0};
  for (int place = 0; place < line.size; ++place) {
    if (place == line.rank()) own.begin = own.size;
    own.size += told[line.job->rank() + (place - line.rank()) * line.stride][index];
    if (place == line.rank()) own.end = own.size;
  }
  return own;
}

}  // namespace

void all_or_none(const char* operation, Job* job, const std::function<void()>& work) {
  if (!has_others(job)) return work();
  std::exception_ptr error;
  std::string cause = "an unknown exception";
  try {
    work();
  } catch (const std::exception& thrown) {
    error = std::current_exception();
    cause = thrown.what();
  } catch (...) {
    error = std::current_exception();
  }
  agree_on(operation, *job, operation);
  const std::vector<Words> all = job->exchange(operation, {error ? 1 : 0});
  const auto failed = static_cast<int>(std::find(all.begin(), all.end(), Words{1}) - all.begin());
  if (failed == job->size()) return;
  cause = tell_all(operation, *job, cause, failed);
  if (error) std::rethrow_exception(error);
  fail<dist::RankError>(operation, {"rank ", failed, " has failed: ", cause.c_str()});
}

std::map<std::string, FileBox> place_buffers(const char* operation, const std::vector<Line>& lines,
                                             const std::map<std::string, training::Listed>& owners) {
  Job* const job = lines.front().job.get();
  std::string plan;
  Words sizes;
  for (const auto& [path, owner] : owners) {
    plan += "the state \"" + path + "\" of " + std::to_string(owner.axes.size()) + " axes\n";
    for (const training::ListedAxis& axis : owner.axes) sizes.push_back(axis.size);
  }
  if (has_others(job)) agree_on_lines(operation, *job, operation, plan);
  const std::vector<Words> told = has_others(job) ? job->exchange(operation, sizes) : std::vector<Words>();
  std::map<std::string, FileBox> buffers;
  std::size_t index = 0;
  for (const auto& [path, owner] : owners) {
    FileBox matrix(2);
    for (const training::ListedAxis& axis : owner.axes) {
      const bool is_row = owner.axes.size() > 1 && matrix[0].empty();
      matrix[is_row ? 0 : 1].push_back(axis.ranks && has_others(job)
                                           ? range_in(line_named(lines, axis.ranks), told, index)
                                           : FileRange{axis.size, 0, axis.size});
      ++index;
    }
    if (std::any_of(owner.axes.begin(), owner.axes.end(), [](const auto& axis) { return axis.ranks != nullptr; }))
      buffers.emplace(path, std::move(matrix));
  }
  return buffers;
}

std::string text_of(const FileBox& box) {
  std::string text;
  for (const std::vector<FileRange>& ranges : box) {
    for (const FileRange& range : ranges) text += sizes_text({range.begin, range.end});
  }
  return text;
}

Cutter::Cutter(const char* operation, std::vector<Line> lines, std::vector<Grain> grains, bool chooses_grains,
               std::map<std::string, FileBox> buffers)
    : operation_(operation),
      lines_(std::move(lines)),
      grains_(std::move(grains)),
      chooses_grains_(chooses_grains),
      buffers_(std::move(buffers)) {
  for (const Grain& grain : grains_)
    plan_ += "the grain " + std::to_string(grain.size) + " for " + type_in(grain.axis.name()) + '\n';
}

void Cutter::note(const StoredTensor& stored, const std::vector<FileAxis>& axes, std::int64_t block) {
  const Words sizes = stored.file.sizes(stored.name);
  const std::string where = FileRows::where(stored.file, stored.name);
  const std::string start = where + ": its shape is " + sizes_text(sizes) + ", but ";
  if (const auto buffer = buffers_.find(stored.path); buffer != buffers_.end() && whole_sizes(buffer->second) != sizes)
    throw ShapeError(start + "the ranks' parameters need " + sizes_text(whole_sizes(buffer->second)));
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const FileAxis& axis = axes[i];
    if (!axis.ranks) continue;
    if (axis.static_size >= 0 && axis.static_size != sizes[i]) {
      throw ShapeError(start + type_in(axis.name()) + " has size " + std::to_string(axis.static_size) + ", not " +
                       std::to_string(sizes[i]));
    }
    const Need need{where, axis, sizes[i], i + 1 == axes.size() ? block : 1};
    const auto is_alike = [&](const Need& other) {
      return other.axis.name == axis.name && other.axis.ranks == axis.ranks && other.size == need.size &&
             other.block == need.block;
    };
    if (std::none_of(needs_.begin(), needs_.end(), is_alike)) needs_.push_back(need);
    if (!chooses_grains_) continue;
    std::int64_t& grain = chosen_.try_emplace({axis.along(), need.size / axis.scale}, 1).first->second;
    grain = std::lcm(grain, need.block / std::gcd(need.block, axis.scale));
  }
  if (!has_others(lines_.front().job.get())) return;
  plan_ += "the tensor \"" + stored.name + "\" of " + sizes_text(sizes) +
           (block > 1 ? " in blocks of " + std::to_string(block) : "") + '\n';
}

void Cutter::settle() {
  if (Job* const job = lines_.front().job.get(); has_others(job)) agree_on_lines(operation_, *job, operation_, plan_);
  for (const Grain& grain : grains_) {
    if (given_for(grain.axis) != &grain) fail<ShapeError>(operation_, {grain.axis.along, " has two grains"});
    if (grain.size < 1 || grain.size % grain.axis.scale != 0) {
      fail<ShapeError>(operation_, {"the grain of ", grain.axis.name, " must be a positive multiple of ",
                                    grain.axis.scale, ", but is ", grain.size});
    }
  }
  for (const Need& need : needs_) check(need);
}

FileBox Cutter::box_of(const StoredTensor& stored, const std::vector<FileAxis>& axes) const {
  if (const auto buffer = buffers_.find(stored.path); buffer != buffers_.end()) return buffer->second;
  FileBox box;
  for (const std::int64_t size : stored.file.sizes(stored.name)) {
    const dist::Part part = part_along(axes[box.size()], size);
    box.push_back({{size, part.begin, part.end}});
  }
  return box;
}

dist::Part Cutter::part_along(const FileAxis& axis, std::int64_t size) const {
  if (!axis.ranks) return {0, size};
  const Line& line = line_named(lines_, axis.ranks);
  return part_of(operation_, size, grain_of(axis, size), line.rank(), line.size);
}

const Grain* Cutter::given_for(const FileAxis& axis) const {
  const auto found =
      std::find_if(grains_.begin(), grains_.end(), [&](const Grain& grain) { return grain.axis.along == axis.along; });
  return found == grains_.end() ? nullptr : &*found;
}

std::int64_t Cutter::grain_of(const FileAxis& axis, std::int64_t size) const {
  if (const Grain* const given = given_for(axis)) {
    std::int64_t grain = 0;
    return __builtin_mul_overflow(given->size / given->axis.scale, axis.scale, &grain) ? INT64_MAX : grain;
  }
  return chooses_grains_ ? chosen_.at({axis.along(), size / axis.scale}) * axis.scale : axis.scale;
}

void Cutter::check(const Need& need) const {
  const FileAxis& axis = need.axis;
  const std::int64_t grain = grain_of(axis, need.size);
  if (need.size % grain != 0) {
    fail<ShapeError>(need.where.c_str(),
                     {axis.name, " has size ", need.size, ", which cannot be cut at multiples of ", grain});
  }
  const int count = line_named(lines_, axis.ranks).size;
  for (int place = 1; place < count; ++place) {
    const std::int64_t cut = part_of(operation_, need.size, grain, place, count).begin;
    if (cut % need.block == 0) continue;
    fail<ShapeError>(need.where.c_str(), {count, " ranks would cut ", axis.name, " at ", cut, ", within a block of ",
                                          need.block, " values. Pass dist::grain<", axis.along, ">(",
                                          std::lcm(grain, need.block) / axis.scale, ") wherever that axis is loaded"});
  }
}

}  // namespace axial::detail::ranks
