#include <algorithm>
#include <axial/backend/random.hpp>
#include <axial/distributed/census.hpp>
#include <axial/shape/size.hpp>
#include <cstring>

namespace axial::detail::ranks {
namespace {

/// Tells calls apart without the cost of their descriptions.
class Fingerprint {
 public:
  void add(std::int64_t number) { bits_ = kernels::mix_bits(bits_ + static_cast<std::uint64_t>(number)); }
  void add(std::string_view text) { add(static_cast<std::int64_t>(std::hash<std::string_view>{}(text))); }
  std::int64_t value() const { return static_cast<std::int64_t>(bits_); }

 private:
  std::uint64_t bits_ = 0;
};

void append_text(Words& words, const std::string& text) {
  words.push_back(static_cast<std::int64_t>(text.size()));
  const std::size_t start = words.size();
  words.resize(start + text.size() / sizeof(std::int64_t) + 1);
  std::memcpy(&words[start], text.data(), text.size());
}

std::string text_at(const Words& words, std::size_t start) {
  return {reinterpret_cast<const char*>(&words[start + 1]), static_cast<std::size_t>(words[start])};
}

/// The words of each rank, which start with a fingerprint. If those differ, all ranks `describe()` their calls.
template <class Describe>
std::vector<Words> exchange_alike(const char* operation, Job& job, const Words& own, const Describe& describe) {
  std::vector<Words> all = job.exchange(operation, own);
  const auto other = std::find_if(all.begin(), all.end(), [&](const Words& words) { return words[0] != all[0][0]; });
  if (other == all.end()) return all;
  Words description;
  append_text(description, describe());
  const std::vector<Words> said = job.exchange(operation, description);
  const std::int64_t rank = other - all.begin();
  fail<dist::RankError>(operation, {"the ranks disagree on what comes next: rank 0 is at ", text_at(said[0], 0).c_str(),
                                    ", and rank ", rank, " at ", text_at(said.data()[rank], 0).c_str()});
}

/// The same for a call that a short `plan` describes, and that has a `text`.
std::vector<Words> exchange_text(const char* operation, Job& job, const std::string& plan, const std::string& text) {
  Fingerprint fingerprint;
  fingerprint.add(plan);
  Words own{fingerprint.value()};
  append_text(own, text);
  return exchange_alike(operation, job, own, [&] { return plan; });
}

std::string describe(const Line& line, const Call& call) {
  std::string text = (call.is_backward ? "the gradient of " : "") + std::string(call.operation);
  if (call.axis >= 0) text += " along " + type_in(call.dims.name(call.axis)());
  if (call.type != kernels::Type::none) {
    text += " of " + std::string(kernels::name_of(call.type)) + '[';
    for (int axis = 0; axis < call.dims.rank(); ++axis)
      text += (axis > 0 ? ", " : "") + type_in(call.dims.name(axis)());
    text += ']';
  }
  if (call.number_name) text += " with the " + std::string(call.number_name) + ' ' + std::to_string(call.number);
  text += " over " + type_in(line.name()) + '=' + std::to_string(line.size);
  return call.where ? text + call.where(call.operation, line) : text;
}

std::int64_t fingerprint_of(const Line& line, const Call& call) {
  Fingerprint fingerprint;
  fingerprint.add(call.operation);
  fingerprint.add(line.name());
  for (int axis = 0; axis < call.dims.rank(); ++axis) fingerprint.add(call.dims.name(axis)());
  for (const int number : {line.size, line.stride, call.axis, int{call.is_backward}, static_cast<int>(call.type)})
    fingerprint.add(number);
  fingerprint.add(call.number);
  if (call.where) fingerprint.add(call.where(call.operation, line));
  return fingerprint.value();
}

/// With 0 for the sequences that lie in the padding of a parent, as their lengths mean nothing.
Words valid_lengths(const Dims& dims, int axis) {
  if (dims.is_packed(axis)) return dims.all_lengths(axis);
  if (!dims.info(axis).ragged) return {};
  Words lengths(static_cast<std::size_t>(dims.sequence_count(axis)));
  dims.for_each_sequence(
      axis, [&](const Point& point) { lengths.data()[dims.sequence_at(axis, point)] = dims.length(axis, point); });
  return lengths;
}

/// The fingerprint and the gradient's flag, and for each axis its size, the number of its lengths, and those.
Words words_of(const Line& line, const Call& call) {
  Words words{fingerprint_of(line, call), call.has_gradient ? 1 : 0};
  for (int axis = 0; axis < call.dims.rank(); ++axis) {
    const Words lengths = valid_lengths(call.dims, axis);
    words.push_back(call.dims.size(axis));
    words.push_back(static_cast<std::int64_t>(lengths.size()));
    words.insert(words.end(), lengths.begin(), lengths.end());
  }
  return words;
}

AxisBits with_descendants(const Dims& dims, AxisBits axes) {
  for (int generation = 0; generation < dims.rank(); ++generation) {
    for (int axis = 0; axis < dims.rank(); ++axis) {
      if ((dims.info(axis).parent_bits & axes) != 0) axes |= bit(axis);
    }
  }
  return axes;
}

}  // namespace

Census::Answer::Answer(const Words& words, const Dims& own) : has_gradient(words[1] != 0) {
  auto next = words.begin() + 2;
  for (int axis = 0; axis < own.rank(); ++axis) {
    sizes.push_back(*next++);
    const std::int64_t count = *next++;
    lengths.emplace_back(next, next + count);
    next += count;
  }
}

std::int64_t Census::Answer::length(const Dims& axes, int axis, const Point& point) const {
  std::int64_t sequence = 0;
  for (int i = 0; i < axes.info(axis).parent_count; ++i) {
    const int parent = axes.info(axis).parents[i];
    if (point[parent] >= sizes[parent]) return 0;
    sequence = sequence * sizes[parent] + point[parent];
  }
  return lengths[axis][sequence];
}

Census::Census(const Line& line, const Call& call)
    : operation_(call.operation), own_(call.dims), loose_(with_descendants(call.dims, call.loose)) {
  if (!line.job) {
    answers_.emplace_back(words_of(line, call), own_);
    return;
  }
  std::vector<Answer> all;
  for (const Words& words :
       exchange_alike(operation_, *line.job, words_of(line, call), [&] { return describe(line, call); }))
    all.emplace_back(words, own_);
  for (int rank = 0; rank < line.job->size(); ++rank)
    compare(all[line.first_of(rank)], line.first_of(rank), all[rank], rank);
  for (int place = 0; place < line.size; ++place)
    answers_.push_back(std::move(all[line.first_of(line.job->rank()) + place * line.stride]));
}

void Census::compare(const Answer& first, int first_rank, const Answer& other, int other_rank) const {
  const auto require_same = [&](int axis, const std::string& what, std::int64_t ours, std::int64_t theirs) {
    if (ours == theirs) return;
    fail<dist::RankError>(operation_, {"the ranks disagree on ", what.c_str(), own_.name(axis), ": ", ours, " on rank ",
                                       first_rank, ", and ", theirs, " on rank ", other_rank});
  };
  for (int axis = 0; axis < own_.rank(); ++axis) {
    if ((loose_ & bit(axis)) == 0 && first.sizes[axis] != other.sizes[axis])
      require_same(axis, "the size of ", first.sizes[axis], other.sizes[axis]);
  }
  for (int axis = 0; axis < own_.rank(); ++axis) {
    const Words& ours = first.lengths[axis];
    const Words& theirs = other.lengths[axis];
    if ((loose_ & bit(axis)) != 0 || ours == theirs) continue;
    require_same(axis, "the number of sequences in ", static_cast<std::int64_t>(ours.size()),
                 static_cast<std::int64_t>(theirs.size()));
    const auto [our, their] = std::mismatch(ours.begin(), ours.end(), theirs.begin());
    require_same(axis, "the length of sequence " + std::to_string(our - ours.begin()) + " along ", *our, *their);
  }
}

bool Census::has_gradient() const {
  return std::any_of(answers_.begin(), answers_.end(), [](const Answer& answer) { return answer.has_gradient; });
}

Words Census::sizes(int axis) const {
  Words all;
  for (const Answer& answer : answers_) all.push_back(answer.sizes[axis]);
  return all;
}

void Census::write_whole(const DimsWriter& to, int joined) const {
  write_sizes(to, joined);
  to.check_element_count();
  write_lengths(to, joined);
}

void Census::write_sizes(const DimsWriter& to, int joined) const {
  for (int axis = 0; axis < own_.rank(); ++axis) {
    std::int64_t size = 0;
    for (const std::int64_t part : sizes(axis)) size = axis == joined ? size + part : std::max(size, part);
    to.set_size(axis, size);
    to.set_mark(axis, own_.mark(axis));
    if (axis != joined && own_.has_origin(axis)) to.set_origin(axis, own_.origin(axis));
  }
}

void Census::write_lengths(const DimsWriter& to, int joined) const {
  for (int axis = 0; axis < own_.rank(); ++axis) {
    if (own_.info(axis).table_slot < 0) continue;
    if ((loose_ & bit(axis)) == 0) {
      to.set_table(axis, own_.stored_table(axis));
    } else if (own_.is_packed(axis)) {
      Words all;
      for (const Answer& answer : answers_)
        all.insert(all.end(), answer.lengths[axis].begin(), answer.lengths[axis].end());
      const std::int64_t longest = longest_of(to, axis, all);
      set_packed_lengths(to, axis, std::move(all), longest);
    } else {
      const auto length_at = [&](const Point& point) { return length_in_all(to, axis, joined, point); };
      to.set_table(axis, to.make_table(axis, to.tabulate(axis, length_at)));
    }
  }
}

std::int64_t Census::length_in_all(const DimsWriter& to, int axis, int joined, Point point) const {
  std::int64_t length = 0;
  std::int64_t begin = 0;
  for (const Answer& answer : answers_) {
    if (joined >= 0 && own_.is_parent(joined, axis)) {
      if (point[joined] < answer.sizes[joined]) return answer.length(own_, axis, point);
      point[joined] -= answer.sizes[joined];
    } else if (axis != joined) {
      length = std::max(length, answer.length(own_, axis, point));
    } else {
      const std::int64_t part = answer.length(own_, axis, point);
      if (part > 0 && length < begin) {
        fail<ShapeError>(operation_, {"sequence ", to.sequence_at(axis, point), " along ", to.name(axis), " ends at ",
                                      length, ", but another rank continues it at ", begin});
      }
      length += part;
      begin += answer.sizes[axis];
    }
  }
  return length;
}

void agree_on(const char* operation, Job& job, const std::string& plan) { exchange_text(operation, job, plan, ""); }

std::vector<std::string> texts_of_all(const char* operation, Job& job, const std::string& plan,
                                      const std::string& text) {
  std::vector<std::string> texts;
  for (const Words& words : exchange_text(operation, job, plan, text)) texts.push_back(text_at(words, 1));
  return texts;
}

void agree_on_lines(const char* operation, Job& job, const std::string& plan, const std::string& lines,
                    const Line* along) {
  const auto hashes = exchange_text(operation, job, plan, std::to_string(std::hash<std::string>{}(lines)));
  for (int rank = 0; rank < job.size(); ++rank) {
    const int first = along ? along->first_of(rank) : 0;
    if (hashes[rank] == hashes[first]) continue;
    const std::string ours = tell_all(operation, job, lines, first), theirs = tell_all(operation, job, lines, rank);
    const auto same = std::mismatch(ours.begin(), ours.end(), theirs.begin(), theirs.end()).first - ours.begin();
    const std::size_t start = ours.substr(0, static_cast<std::size_t>(same)).rfind('\n') + 1;
    const auto line_in = [&](const std::string& text) {
      return start < text.size() ? text.substr(start, text.find('\n', start) - start) : "nothing more";
    };
    fail<dist::RankError>(operation, {"the ranks disagree: rank ", first, " has ", line_in(ours).c_str(), ", and rank ",
                                      rank, " has ", line_in(theirs).c_str()});
  }
}

std::string tell_all(const char* operation, Job& job, const std::string& text, int root) {
  const std::string plan = operation + std::string(" of text with the root ") + std::to_string(root);
  return text_at(exchange_text(operation, job, plan, job.rank() == root ? text : "")[root], 1);
}

}  // namespace axial::detail::ranks
