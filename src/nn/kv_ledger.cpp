#include <algorithm>
#include <axial/nn/kv_ledger.hpp>
#include <numeric>

namespace axial::detail {

Ledger::Ledger(Signature time, std::int64_t batch, std::int64_t most_beams, std::int64_t capacity)
    : time_(time),
      batch_(batch),
      most_beams_(most_beams),
      capacity_(capacity),
      lengths_(static_cast<std::size_t>(batch)),
      pools_(lengths_.size()),
      paths_(lengths_.size(), PathForest::empty) {
  check_room("KvCache", 1);
}

Picks Ledger::paths() const {
  Picks paths;
  for (std::int64_t i = 0; i < batch_ * beams_; ++i) {
    std::vector<std::int64_t>& slots = paths.emplace_back(static_cast<std::size_t>(lengths_.data()[i / beams_]));
    if (!has_paths_) std::iota(slots.begin(), slots.end(), 0);
    Path rest = paths_.data()[i];
    for (auto slot = slots.rbegin(); rest != PathForest::empty; rest = forest_.without_last(rest))
      *slot++ = forest_.last_slot(rest);
  }
  return paths;
}

std::vector<std::int64_t> Ledger::extents() const {
  if (!has_paths_) return lengths_;
  std::vector<std::int64_t> extents;
  extents.reserve(pools_.size());
  for (const SlotPool& pool : pools_) extents.push_back(pool.extent());
  return extents;
}

Picks Ledger::positions() const {
  Picks positions;
  for (const SlotPool& pool : pools_) positions.emplace_back(static_cast<std::size_t>(pool.extent()));
  for (std::int64_t i = 0; i < batch_ * beams_; ++i) {
    std::int64_t position = lengths_.data()[i / beams_];
    for (Path rest = paths_.data()[i]; rest != PathForest::empty; rest = forest_.without_last(rest))
      positions.data()[i / beams_].data()[forest_.last_slot(rest)] = --position;
  }
  return positions;
}

void Ledger::note_order() {
  is_in_order_ =
      beams_ == 1 && std::all_of(paths_.begin(), paths_.end(), [&](Path path) { return forest_.is_straight(path); });
}

void Ledger::make_paths() {
  if (has_paths_) return;
  // With the room first, a lack of memory changes nothing.
  for (std::size_t entry = 0; entry < pools_.size(); ++entry) pools_[entry].make_room(lengths_[entry]);
  forest_.make_room(std::accumulate(lengths_.begin(), lengths_.end(), std::int64_t{0}));
  for (std::size_t entry = 0; entry < pools_.size(); ++entry) {
    for (std::int64_t i = 0; i < lengths_[entry]; ++i)
      paths_[entry] = forest_.extended(paths_[entry], pools_[entry].take(1));
  }
  has_paths_ = true;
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
    if (count > capacity_ - lengths_.data()[entry]) {
      fail<ShapeError>(operation, {"sequence ", entry, " along ", time_, " would have length ",
                                   lengths_.data()[entry] + count, ", and the capacity is ", capacity_});
    }
  }
}

Picks Ledger::free_slots(const std::vector<std::int64_t>& counts, std::int64_t beams) {
  const std::int64_t lists = std::max<std::int64_t>(beams, 1);
  if (beams > 1) make_paths();
  Picks slots;
  for (std::size_t entry = 0; entry < pools_.size(); ++entry) {
    if (!has_paths_) {
      std::vector<std::int64_t>& next = slots.emplace_back(static_cast<std::size_t>(counts[entry]));
      std::iota(next.begin(), next.end(), lengths_[entry]);
      continue;
    }
    const std::vector<std::int64_t> all = pools_[entry].next(lists * counts[entry]);
    for (std::int64_t list = 0; list < lists; ++list)
      slots.emplace_back(all.begin() + list * counts[entry], all.begin() + (list + 1) * counts[entry]);
  }
  return slots;
}

void Ledger::follow(std::vector<Path> paths, std::int64_t beams) {
  for (const Path path : paths) forest_.shared(path);
  for (std::int64_t i = 0; i < batch_ * beams_; ++i) forest_.release(paths_.data()[i], pools_.data()[i / beams_]);
  paths_ = std::move(paths);
  beams_ = beams;
}

void Ledger::spread(std::int64_t beams) {
  if (beams <= beams_) return;
  std::vector<Path> paths;
  for (const Path path : paths_) paths.insert(paths.end(), static_cast<std::size_t>(beams), path);
  follow(std::move(paths), beams);
}

void Ledger::extend_paths(const std::vector<std::int64_t>& counts, std::int64_t beams) {
  make_paths();
  // With the room first, a lack of memory changes nothing.
  std::int64_t links = 0;
  for (std::size_t entry = 0; entry < pools_.size(); ++entry) {
    pools_[entry].make_room(std::max<std::int64_t>(beams, 1) * counts[entry]);
    links += std::max(beams, beams_) * counts[entry];
  }
  forest_.make_room(links);
  spread(beams);
  // So many hypotheses get the same slots.
  const std::int64_t sharers = beams == 0 ? beams_ : 1;
  for (std::int64_t first = 0; first < batch_ * beams_; first += sharers) {
    const std::int64_t entry = first / beams_;
    for (std::int64_t added = 0; added < counts.data()[entry]; ++added) {
      const std::int64_t slot = pools_.data()[entry].take(sharers);
      for (std::int64_t i = first; i < first + sharers; ++i)
        paths_.data()[i] = forest_.extended(paths_.data()[i], slot);
    }
  }
  note_order();
}

void Ledger::extend(const std::vector<std::int64_t>& counts, std::int64_t beams, SearchStep step) {
  if (has_paths_ || beams > 1) extend_paths(counts, beams);
  for (std::size_t entry = 0; entry < lengths_.size(); ++entry) lengths_[entry] += counts[entry];
  if (step.is_known()) step_ = step;
}

void Ledger::reorder(const std::vector<std::int64_t>& sources, std::int64_t beams, const BeamMark& mark) {
  const char* const operation = "KvCache::reorder";
  check_source(operation, step_, beams_, mark);
  check_room(operation, beams);
  if (beams > 1) make_paths();
  std::vector<Path> paths;
  for (std::int64_t i = 0; i < batch_ * beams; ++i) {
    // While all hypotheses are alike, the cache does not know how many there are.
    const std::int64_t limit = beams_ == 1 ? most_beams_ : beams_;
    const std::int64_t source = sources.data()[i];
    if (source < 0 || source >= limit) fail_on_id(operation, &signature_of<Beam>, source, limit);
    paths.push_back(path(i / beams, source));
  }
  for (SlotPool& pool : pools_) pool.make_room(0);
  follow(std::move(paths), beams);
  step_ = mark.step;
  note_order();
}

void Ledger::truncate(const std::vector<std::int64_t>& lengths) {
  const char* const operation = "KvCache::truncate";
  if (lengths.size() != lengths_.size()) {
    fail<ShapeError>(operation, {time_, " needs ", batch_, " lengths, one for each sequence, but got ",
                                 static_cast<std::int64_t>(lengths.size())});
  }
  for (const std::int64_t length : lengths) {
    if (length < 0) fail<ShapeError>(operation, {"a length of ", time_, " is negative: ", length});
  }
  const bool are_alike = !has_paths_ || cut_paths(lengths);
  for (std::size_t entry = 0; entry < lengths_.size(); ++entry) {
    // A past that all hypotheses share, such as a prompt, may serve another search.
    if (lengths[entry] < lengths_[entry] && are_alike) step_ = {};
    lengths_[entry] = std::min(lengths_[entry], lengths[entry]);
  }
}

bool Ledger::cut_paths(const std::vector<std::int64_t>& lengths) {
  std::vector<Path> paths = paths_;
  bool are_alike = true;
  for (std::int64_t i = 0; i < batch_ * beams_; ++i) {
    Path& path = paths.data()[i];
    for (std::int64_t length = lengths_.data()[i / beams_]; length > lengths.data()[i / beams_]; --length)
      path = forest_.without_last(path);
    are_alike = are_alike && forest_.are_alike(path, paths.data()[i - i % beams_]);
  }
  for (SlotPool& pool : pools_) pool.make_room(0);
  follow(std::move(paths), beams_);
  note_order();
  return are_alike;
}

void Ledger::clear() {
  std::fill(lengths_.begin(), lengths_.end(), 0);
  for (SlotPool& pool : pools_) pool.clear();
  forest_.clear();
  has_paths_ = false;
  paths_.assign(lengths_.size(), PathForest::empty);
  beams_ = 1;
  step_ = {};
  is_in_order_ = true;
}

std::int64_t Ledger::write_mask(bool* mask, std::int64_t beams, std::int64_t queries, std::int64_t slots,
                                const std::vector<std::int64_t>& counts, std::int64_t window) const {
  std::int64_t reach = 1;
  for (std::int64_t i = 0; i < batch_ * beams; ++i) {
    const std::int64_t extent = pools_.data()[i / beams].extent();
    Path seen = path(i / beams, i % beams);
    for (std::int64_t query = counts.data()[i / beams] - 1; query >= 0 && seen != PathForest::empty; --query) {
      bool* const row = mask + (i * queries + query) * slots;
      Path rest = seen;
      for (std::int64_t left = window; left > 0 && rest != PathForest::empty; --left) {
        row[forest_.last_slot(rest)] = true;
        reach = std::max(reach, extent - forest_.last_slot(rest));
        rest = forest_.without_last(rest);
      }
      seen = forest_.without_last(seen);
    }
  }
  return reach;
}

}  // namespace axial::detail
