#include <atomic>
#include <axial/backend/replay.hpp>
#include <axial/nn/beam_search.hpp>

namespace axial::detail {

SearchSizes::SearchSizes(Signature axis, std::int64_t label_count, std::int64_t beams_in, std::int64_t beams_out,
                         bool keeps)
    : label_axis(axis), labels(label_count), searches(keeps ? beams_in : 1), sources(keeps ? 1 : beams_in) {
  if (labels < 1) fail<ShapeError>("beam_search", {axis, " has size 0, and needs at least 1"});
  if (beams_in < 1 || beams_out < 1)
    fail<ShapeError>("beam_search",
                     {"the size of Beam would go from ", beams_in, " to ", beams_out, ", and needs at least 1"});
  if (beams_out % searches != 0) {
    fail<ShapeError>("beam_search", {"with keep_beams, the new size ", beams_out,
                                     " of Beam must be a multiple of its size ", beams_in});
  }
  choices = beams_out / searches;
}

void SearchSizes::set_label_counts(std::vector<std::int64_t> counts) {
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] == 0) {
      fail<ShapeError>("beam_search", {"sequence ", static_cast<std::int64_t>(i), " along ", label_axis,
                                       " has length 0, and needs at least 1"});
    }
    // What is found in the padding is never read.
    if (counts[i] < 0) counts[i] = 1;
  }
  label_counts = std::move(counts);
}

std::vector<std::int64_t> SearchSizes::candidate_counts() const {
  std::vector<std::int64_t> counts;
  for (const std::int64_t count : label_counts)
    counts.insert(counts.end(), static_cast<std::size_t>(searches), sources * count);
  return counts;
}

std::vector<std::int64_t> SearchSizes::label_starts() const {
  std::vector<std::int64_t> starts;
  std::int64_t line = 0;
  for (const std::int64_t count : label_counts) {
    for (std::int64_t search = 0; search < searches; ++search, line += sources * labels) {
      for (std::int64_t source = 0; source < sources; ++source) starts.push_back(line + source * count);
    }
  }
  return starts;
}

std::vector<std::int64_t> SearchSizes::gold_candidates(const std::vector<std::int64_t>& gold_labels,
                                                       const std::vector<std::int64_t>& gold_sources) const {
  std::vector<std::int64_t> candidates;
  for (std::size_t i = 0; i < gold_labels.size(); ++i) {
    const std::int64_t count = label_counts.empty() ? labels : label_counts[i];
    check_label("beam_search", label_axis, gold_labels[i], count);
    if (!gold_sources.empty()) check_label("beam_search", &signature_of<Beam>, gold_sources[i], searches * sources);
    const std::int64_t source = gold_sources.empty() || searches > 1 ? sources - 1 : gold_sources[i];
    candidates.insert(candidates.end(), static_cast<std::size_t>(searches), source * count + gold_labels[i]);
  }
  return candidates;
}

std::vector<std::int64_t> SearchSizes::first_sources() const {
  std::vector<std::int64_t> firsts;
  for (std::int64_t search = 0; search < searches; ++search)
    firsts.insert(firsts.end(), static_cast<std::size_t>(choices), search);
  return firsts;
}

BeamMark next_mark(SearchStep source) {
  // Each replay is another step, which the shapes of a graph's results could not tell apart.
  if (captured_replays()) return {};
  static std::atomic<std::int64_t> steps{0};
  const std::int64_t serial = steps.fetch_add(1, std::memory_order_relaxed) + 1;
  return {{serial, source.is_known() ? source.search : serial, source.number + 1}, source};
}

void combine_beams(Shape<Beam>& latest, bool& has_beam, const Shape<Beam>& beam) {
  const SearchStep ours = step_of(latest);
  const SearchStep theirs = step_of(beam);
  const bool unrelated = ours.is_known() && theirs.is_known() && ours.search != theirs.search;
  if (has_beam && (ours.number == theirs.number || unrelated)) derive<Shape<Beam>>("get_combined_beam", latest, beam);
  if (!has_beam || theirs.number > ours.number) latest = marked(beam, {theirs, {}});
  has_beam = true;
}

Shape<Beam> beam_at(std::int64_t size, SearchStep step) { return marked(Shape<Beam>{Size<Beam>{size}}, {step, {}}); }

}  // namespace axial::detail
