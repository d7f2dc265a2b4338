#include <algorithm>
#include <axial/nn/kv_ledger.hpp>

namespace axial::detail {
namespace {

std::int64_t length_of(const std::vector<std::int64_t>& path) { return static_cast<std::int64_t>(path.size()); }

}  // namespace

Ledger::Ledger(Signature time, std::int64_t batch, std::int64_t most_beams, std::int64_t capacity)
    : time_(time),
      batch_(batch),
      most_beams_(most_beams),
      capacity_(capacity),
      paths_(static_cast<std::size_t>(batch)) {
  check_room("KvCache", 1);
}

std::vector<std::int64_t> Ledger::lengths() const {
  std::vector<std::int64_t> lengths;
  for (std::int64_t entry = 0; entry < batch_; ++entry) lengths.push_back(length_of(path(entry, 0)));
  return lengths;
}

std::vector<std::int64_t> Ledger::extents() const {
  if (is_in_order_) return lengths();
  std::vector<std::int64_t> extents(static_cast<std::size_t>(batch_));
  for (std::int64_t i = 0; i < batch_ * beams_; ++i) {
    std::int64_t& extent = extents.data()[i / beams_];
    for (const std::int64_t slot : paths_.data()[i]) extent = std::max(extent, slot + 1);
  }
  return extents;
}

void Ledger::note_order() {
  const auto is_straight = [](const std::vector<std::int64_t>& slots) {
    return slots.empty() || (slots.back() == length_of(slots) - 1 && std::is_sorted(slots.begin(), slots.end()));
  };
  is_in_order_ = beams_ == 1 && std::all_of(paths_.begin(), paths_.end(), is_straight);
}

void Ledger::check_room(const char* operation, std::int64_t beams) const {
  if (beams < 1 || beams > most_beams_)
    fail<ShapeError>(operation, {"Beam has size ", beams, ", and the cache has room for 1 to ", most_beams_});
}

void Ledger::check_beams(const char* operation, std::int64_t beams, SearchStep step) const {
  common_step(operation, step_, step);
  if (beams_ == 1 || beams == beams_) return;
  if (beams == 0) fail<ShapeError>(operation, {"the queries have no Beam, and the cache has ", beams_, " hypotheses"});
  fail<ShapeError>(operation, {"the sizes of Beam differ: ", beams_, " in the cache and ", beams});
}

void Ledger::check_growth(const std::vector<std::int64_t>& counts, std::int64_t beams, SearchStep step) const {
  const char* const operation = "KvCache::append";
  if (beams > 0) {
    check_beams(operation, beams, step);
    check_room(operation, beams);
  }
  for (std::int64_t entry = 0; entry < batch_; ++entry) {
    const std::int64_t count = counts.data()[entry];
    if (count > capacity_ - length_of(path(entry, 0))) {
      fail<ShapeError>(operation, {"sequence ", entry, " along ", time_, " would have length ",
                                   length_of(path(entry, 0)) + count, ", and the capacity is ", capacity_});
    }
  }
}

void Ledger::extend(const std::vector<std::int64_t>& counts, SearchStep step) {
  // With the room first, a lack of memory changes nothing.
  for (std::size_t entry = 0; entry < paths_.size(); ++entry) {
    const std::size_t needed = paths_[entry].size() + static_cast<std::size_t>(counts[entry]);
    if (needed > paths_[entry].capacity()) paths_[entry].reserve(2 * needed);
  }
  for (std::size_t entry = 0; entry < paths_.size(); ++entry) {
    for (std::int64_t i = 0; i < counts[entry]; ++i) paths_[entry].push_back(length_of(paths_[entry]));
  }
  if (step.is_known()) step_ = step;
}

Ledger::Growth Ledger::plan(const std::vector<std::int64_t>& counts, std::int64_t beams, SearchStep step) const {
  check_growth(counts, beams, step);
  Growth growth{beams, step, {}};
  const std::vector<std::int64_t> ends = extents();
  for (std::int64_t entry = 0; entry < batch_; ++entry) {
    const std::int64_t count = counts.data()[entry];
    std::vector<char> taken(static_cast<std::size_t>(ends.data()[entry]));
    for (std::int64_t beam = 0; beam < beams_; ++beam) {
      for (const std::int64_t slot : path(entry, beam)) taken.data()[slot] = 1;
    }
    std::int64_t next = 0;
    for (std::int64_t beam = 0; beam < std::max<std::int64_t>(beams, 1); ++beam) {
      std::vector<std::int64_t>& slots = growth.slots.emplace_back();
      for (; length_of(slots) < count; ++next) {
        if (next >= ends.data()[entry] || taken.data()[next] == 0) slots.push_back(next);
      }
    }
  }
  return growth;
}

void Ledger::commit(const Growth& growth) {
  const std::int64_t beams = std::max(growth.beams, beams_);
  Picks paths;
  for (std::int64_t i = 0; i < batch_ * beams; ++i) {
    const std::vector<std::int64_t>& before = path(i / beams, i % beams);
    const std::vector<std::int64_t>& added = growth.slots.data()[growth.beams == 0 ? i / beams : i];
    std::vector<std::int64_t>& longer = paths.emplace_back(before.size() + added.size());
    std::copy(added.begin(), added.end(), std::copy(before.begin(), before.end(), longer.begin()));
  }
  paths_ = std::move(paths);
  beams_ = beams;
  if (growth.step.is_known()) step_ = growth.step;
  note_order();
}

void Ledger::reorder(const std::vector<std::int64_t>& sources, std::int64_t beams, const BeamMark& mark) {
  const char* const operation = "KvCache::reorder";
  check_source(operation, step_, beams_, mark);
  check_room(operation, beams);
  Picks paths;
  for (std::int64_t i = 0; i < batch_ * beams; ++i) {
    // While all hypotheses are alike, the cache does not know how many there are.
    const std::int64_t limit = beams_ == 1 ? most_beams_ : beams_;
    const std::int64_t source = sources.data()[i];
    if (source < 0 || source >= limit) fail_on_id(operation, &signature_of<Beam>, source, limit);
    paths.push_back(path(i / beams, source));
  }
  paths_ = std::move(paths);
  beams_ = beams;
  step_ = mark.step;
  note_order();
}

void Ledger::truncate(const std::vector<std::int64_t>& lengths) {
  const char* const operation = "KvCache::truncate";
  if (length_of(lengths) != batch_)
    fail<ShapeError>(operation,
                     {time_, " needs ", batch_, " lengths, one for each sequence, but got ", length_of(lengths)});
  for (const std::int64_t length : lengths) {
    if (length < 0) fail<ShapeError>(operation, {"a length of ", time_, " is negative: ", length});
  }
  for (std::int64_t i = 0; i < batch_ * beams_; ++i) {
    std::vector<std::int64_t>& slots = paths_.data()[i];
    slots.resize(static_cast<std::size_t>(std::min(length_of(slots), lengths.data()[i / beams_])));
  }
  if (!is_in_order_) note_order();
}

void Ledger::clear() {
  paths_.resize(static_cast<std::size_t>(batch_));
  for (std::vector<std::int64_t>& slots : paths_) slots.clear();
  beams_ = 1;
  step_ = {};
  is_in_order_ = true;
}

void Ledger::write_mask(bool* mask, std::int64_t beams, std::int64_t queries, std::int64_t slots,
                        const std::vector<std::int64_t>& counts) const {
  for (std::int64_t i = 0; i < batch_ * beams; ++i) {
    const std::vector<std::int64_t>& seen = path(i / beams, i % beams);
    const std::int64_t count = counts.data()[i / beams];
    for (std::int64_t query = 0; query < count; ++query) {
      bool* const row = mask + (i * queries + query) * slots;
      for (std::int64_t position = 0; position <= length_of(seen) - count + query; ++position)
        row[seen.data()[position]] = true;
    }
  }
}

}  // namespace axial::detail
