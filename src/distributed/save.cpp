#include <algorithm>
#include <axial/distributed/buckets.hpp>
#include <axial/distributed/save.hpp>
#include <numeric>

namespace axial::detail::ranks {
namespace {

std::int64_t product_of(const Words& sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), std::int64_t{1}, std::multiplies<>());
}

/// The elements that one rank gives to a parameter.
struct Box {
  Words begins;
  Words sizes;
};

/// Copies the dense elements of a `box` into a tensor with the sizes `whole`.
void place_box(std::byte* to, const std::byte* from, const Box& box, const Words& whole, std::int64_t element_size) {
  if (product_of(box.sizes) == 0) return;
  const std::int64_t row_bytes = box.sizes.back() * element_size;
  for (std::int64_t row = 0; row < product_of(box.sizes) / box.sizes.back(); ++row) {
    std::int64_t offset = box.begins.back(), stride = whole.back(), rest = row;
    for (std::size_t axis = whole.size() - 1; axis-- > 0; stride *= whole[axis]) {
      offset += (box.begins[axis] + rest % box.sizes[axis]) * stride;
      rest /= box.sizes[axis];
    }
    std::copy_n(from + row * row_bytes, row_bytes, to + offset * element_size);
  }
}

/// A parameter whose parts are on several ranks.
class Scattered {
 public:
  /// All ranks make it together.
  Scattered(const char* operation, const std::vector<Line>& lines, const Parameter& parameter, const Outgoing& own)
      : operation_(operation), job_(*lines.front().job), parameter_(parameter), own_(own) {
    Words sizes = own.sizes;
    if (parameter.is_state) {
      sizes.clear();
      for (const training::ListedAxis& axis : parameter.axes) sizes.push_back(axis.size);
    }
    for (Words& told : job_.exchange(operation, sizes)) boxes_.push_back({Words(sizes.size()), std::move(told)});
    whole_ = boxes_[0].sizes;
    for (const Line& line : lines) {
      for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        if (parameter.axes[axis].ranks == line.name) line_up(line, axis);
      }
    }
    for (int rank = 0; rank < job_.size(); ++rank) {
      const auto is_copy = [&](const Line& line) { return line.place_of(rank) > 0 && !parameter.is_split_over(line); };
      if (std::any_of(lines.begin(), lines.end(), is_copy)) boxes_[rank].sizes.assign(sizes.size(), 0);
    }
    has_fitting_state_ = product_of(sizes) == product_of(own.sizes);
  }

  /// Those of the tensor in the file.
  Words sizes() const {
    if (!parameter_.is_state) return whole_;
    if (whole_.size() == 1) return {1, whole_[0]};
    return {whole_[0], product_of({whole_.begin() + 1, whole_.end()})};
  }

  /// All ranks call it, and the first gets the whole.
  HostElements join() const {
    const std::int64_t element_size = kernels::size_of(own_.type);
    Words bytes;
    for (const Box& box : boxes_) bytes.push_back(product_of(box.sizes) * element_size);
    HostElements part{};
    Allocation parts{}, whole{};
    all_or_none(operation_, &job_, [&] {
      if (!has_fitting_state_)
        fail<ShapeError>(operation_, {"the loaded state ", parameter_.path.c_str(), " does not fit its parameter"});
      if (bytes[job_.rank()] > 0) part = own_.elements();
      parts = allocate_bytes<Host>(operation_, sum_of(bytes));
      if (job_.rank() == 0) whole = allocate_bytes<Host>(operation_, sum_of(bytes));
    });
    job_.link(operation_, 1, job_.size()).host->gather(operation_, part.data, parts.data, bytes);
    const auto* next = static_cast<const std::byte*>(parts.data);
    for (std::size_t rank = 0; job_.rank() == 0 && rank < boxes_.size(); next += bytes[rank++])
      place_box(static_cast<std::byte*>(whole.data), next, boxes_[rank], whole_, element_size);
    return {whole.storage, whole.data};
  }

 private:
  /// Puts the parts along `axis` one after another. All lines along one mesh axis have agreed on their sizes.
  void line_up(const Line& line, std::size_t axis) {
    Words begins{0};
    for (int rank = 0; rank < line.size * line.stride; rank += line.stride)
      begins.push_back(begins.back() + boxes_[rank].sizes[axis]);
    whole_[axis] = begins.back();
    for (int rank = 0; rank < job_.size(); ++rank) boxes_[rank].begins[axis] = begins[line.place_of(rank)];
  }

  const char* operation_;
  Job& job_;
  const Parameter& parameter_;
  const Outgoing& own_;
  /// Of each rank. It is empty if an earlier one has the same elements.
  std::vector<Box> boxes_;
  Words whole_;
  bool has_fitting_state_;
};

}  // namespace

void write_parts(const char* operation, const std::vector<Line>& lines, const std::vector<Parameter>& parameters,
                 const std::vector<Outgoing>& own, const std::string& path, const Naming& naming,
                 const Metadata& metadata) {
  Job* const job = lines.front().job.get();
  if (!job || job->size() == 1) return write_parameters(path, own, naming, metadata);
  // The first rank names the parameter that it needs next, and in the end none.
  const auto ask_for = [&](const std::string& name) { return tell_all(operation, *job, name, 0); };
  std::map<std::string, Scattered> scattered;
  std::vector<Outgoing> wholes = own;
  for (std::size_t i = 0; i < own.size(); ++i) {
    const Parameter& parameter = parameters[i];
    const auto cuts_it = [&](const Line& line) { return line.size > 1 && parameter.is_split_over(line); };
    if (parameter.has_lengths || std::none_of(lines.begin(), lines.end(), cuts_it)) continue;
    const auto entry = scattered.try_emplace(std::to_string(i), operation, lines, parameter, own[i]).first;
    wholes[i].sizes = entry->second.sizes();
    wholes[i].elements = [entry, &ask_for] {
      ask_for(entry->first);
      return entry->second.join();
    };
  }
  std::exception_ptr error;
  try {
    if (job->rank() == 0) write_parameters(path, wholes, naming, metadata);
    for (std::string name; job->rank() > 0 && !(name = ask_for("")).empty();) scattered.at(name).join();
  } catch (...) {
    error = std::current_exception();
  }
  if (job->rank() == 0 || error) ask_for("");
  all_or_none(operation, job, [&] {
    if (error) std::rethrow_exception(error);
  });
}

}  // namespace axial::detail::ranks
