// The ledger of a cache whose rows or capacity change.
#include <algorithm>
#include <axial/nn/kv_ledger.hpp>
#include <unordered_map>

namespace axial::detail {

std::vector<SlotRun> Ledger::rows_in_place() const {
  std::vector<SlotRun> runs;
  runs.reserve(lengths_.size());
  for (const std::int64_t extent : extents()) {
    SlotRun run{};
    run.from_row = run.to_row = static_cast<std::int64_t>(runs.size());
    run.count = extent;
    runs.push_back(run);
  }
  return runs;
}

void Ledger::add_empty_rows(std::int64_t count) {
  batch_ += count;
  lengths_.resize(static_cast<std::size_t>(batch_));
  pools_.resize(lengths_.size());
  paths_.resize(static_cast<std::size_t>(batch_ * beams_), PathForest::empty);
}

RowChange Ledger::with_empty_rows(std::int64_t count) const {
  const char* const operation = "KvCache::add_rows";
  if (count < 0) fail<ShapeError>(operation, {"the number of rows is negative: ", count});
  if (count > INT64_MAX / std::int64_t{sizeof(SlotPool)} / beams_ - batch_)
    fail<ShapeError>(operation, {count, " rows are too many"});
  RowChange change{*this, rows_in_place(), {}};
  change.ledger.add_empty_rows(count);
  return change;
}

RowChange Ledger::with_rows_of(const Ledger& other) const {
  const char* const operation = "KvCache::add_rows";
  check_room(operation, other.beams_);
  if (beams_ > 1 && other.beams_ > 1 && beams_ != other.beams_)
    fail<ShapeError>(operation, {"the sizes of Beam differ: ", beams_, " in the cache and ", other.beams_});
  for (std::int64_t row = 0; row < other.batch_; ++row) {
    if (other.lengths_.data()[row] <= capacity_) continue;
    fail<ShapeError>(operation, {"sequence ", row, " along ", time_, " has length ", other.lengths_.data()[row],
                                 ", and the capacity is ", capacity_, ". Raise it with reserve()"});
  }
  RowChange change{*this, rows_in_place(), {}};
  Ledger& ledger = change.ledger;
  if (other.batch_ == 0) return change;
  if (has_paths_ || other.has_paths_) {
    ledger.make_paths();
    ledger.spread(other.beams_);
    Ledger source = other;
    source.make_paths();
    for (std::int64_t row = 0; row < other.batch_; ++row) ledger.add_row_with_paths(source, row, change.joined);
    ledger.note_order();
  } else {
    ledger.add_empty_rows(other.batch_);
    std::copy(other.lengths_.begin(), other.lengths_.end(), ledger.lengths_.begin() + batch_);
    change.joined = other.rows_in_place();
    for (SlotRun& run : change.joined) run.to_row += batch_;
  }
  // Rows of two different steps are of none, as in `concat`.
  if (other.step_.is_known() && other.step_.serial != step_.serial)
    ledger.step_ = step_.is_known() ? SearchStep{} : other.step_;
  return change;
}

void Ledger::add_row_with_paths(const Ledger& other, std::int64_t row, std::vector<SlotRun>& runs) {
  const std::int64_t own = batch_;
  add_empty_rows(1);
  lengths_.back() = other.lengths_.data()[row];
  // The slots close ranks, as with their gaps they might not fit.
  const SlotPool& pool = other.pools_.data()[row];
  std::vector<std::int64_t> slots(static_cast<std::size_t>(pool.extent()));
  for (std::int64_t slot = 0; slot < pool.extent(); ++slot) {
    if (pool.users(slot) == 0) continue;
    slots.data()[slot] = pools_.back().take(pool.users(slot));
    if (slot == 0 || pool.users(slot - 1) == 0) runs.push_back({row, slot, own, slots.data()[slot], 0});
    ++runs.back().count;
  }
  std::unordered_map<Path, Path> copies{{PathForest::empty, PathForest::empty}};
  std::vector<Path> links;
  for (std::int64_t beam = 0; beam < beams_; ++beam) {
    Path rest = other.path(row, beam);
    for (; copies.count(rest) == 0; rest = other.forest_.without_last(rest)) links.push_back(rest);
    Path copy = forest_.shared(copies[rest]);
    for (; !links.empty(); links.pop_back())
      copies[links.back()] = copy = forest_.extended(copy, slots.data()[other.forest_.last_slot(links.back())]);
    paths_.data()[own * beams_ + beam] = copy;
  }
}

RowChange Ledger::without_rows(Signature batch, const std::vector<std::int64_t>& rows) const {
  const char* const operation = "KvCache::drop_rows";
  std::vector<bool> is_dropped(lengths_.size());
  for (const std::int64_t row : rows) {
    if (row < 0 || row >= batch_) fail_on_id(operation, batch, row, batch_);
    if (is_dropped[static_cast<std::size_t>(row)])
      fail<IndexError>(operation, {"the row ", row, " of ", batch, " is named twice"});
    is_dropped[static_cast<std::size_t>(row)] = true;
  }
  RowChange change{*this, {}, {}};
  Ledger& ledger = change.ledger;
  std::vector<SlotPool> pools = std::exchange(ledger.pools_, {});
  ledger.lengths_.clear();
  ledger.paths_.clear();
  ledger.batch_ = 0;
  for (SlotRun run : rows_in_place()) {
    const std::int64_t row = run.from_row;
    if (is_dropped[static_cast<std::size_t>(row)]) {
      for (std::int64_t beam = 0; beam < beams_; ++beam) ledger.forest_.release(path(row, beam), pools.data()[row]);
      continue;
    }
    run.to_row = ledger.batch_++;
    change.kept.push_back(run);
    ledger.lengths_.push_back(lengths_.data()[row]);
    ledger.pools_.push_back(std::move(pools.data()[row]));
    for (std::int64_t beam = 0; beam < beams_; ++beam) ledger.paths_.push_back(path(row, beam));
  }
  ledger.note_order();
  // The search has ended with its last row.
  if (ledger.batch_ == 0) ledger.clear();
  return change;
}

RowChange Ledger::with_capacity(std::int64_t capacity) const {
  const char* const operation = "KvCache::reserve";
  if (capacity < 0) fail<ShapeError>(operation, {"the capacity is negative: ", capacity});
  if (capacity > INT64_MAX / most_beams_) fail<ShapeError>(operation, {"the capacity ", capacity, " is too large"});
  RowChange change{*this, rows_in_place(), {}};
  change.ledger.capacity_ = std::max(capacity, capacity_);
  return change;
}

}  // namespace axial::detail
