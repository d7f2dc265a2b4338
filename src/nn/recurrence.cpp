#include <algorithm>
#include <axial/nn/recurrence.hpp>
#include <axial/ops/index/pick_dims.hpp>
#include <numeric>

namespace axial::detail {

Schedule schedule_of(const Dims& frames, int along, bool reversed, bool lists_frames) {
  const std::vector<std::int64_t> lengths = lengths_over(frames, along, (bit(frames.rank()) - 1) & ~bit(along));
  const std::int64_t size = frames.size(along);
  std::int64_t stride = 1;
  for (int axis = along + 1; axis < frames.rank(); ++axis) stride *= frames.size(axis);

  Schedule schedule;
  schedule.sequences.resize(lengths.size());
  std::iota(schedule.sequences.begin(), schedule.sequences.end(), 0);
  std::stable_sort(schedule.sequences.begin(), schedule.sequences.end(),
                   [&](std::int64_t a, std::int64_t b) { return lengths.data()[a] > lengths.data()[b]; });
  schedule.lanes_of_sequences.resize(lengths.size());
  std::int64_t lane = 0;
  for (const std::int64_t sequence : schedule.sequences) schedule.lanes_of_sequences.data()[sequence] = lane++;

  schedule.frame_stride = reversed ? -stride : stride;
  for (const std::int64_t sequence : schedule.sequences) {
    const std::int64_t position = reversed ? lengths.data()[sequence] - 1 : 0;
    schedule.first_frames.push_back((sequence / stride * size + position) * stride + sequence % stride);
  }
  for (std::int64_t active = lane; active > 0; --active)
    schedule.active.resize(static_cast<std::size_t>(lengths.data()[schedule.sequences.data()[active - 1]]), active);
  if (!lists_frames) return schedule;

  schedule.lanes_of_frames.resize(lengths.size() * static_cast<std::size_t>(size));
  std::int64_t distance = 0;
  for (const std::int64_t active : schedule.active) {
    for (lane = 0; lane < active; ++lane) {
      const std::int64_t frame = schedule.first_frames.data()[lane] + distance;
      schedule.lanes_of_frames.data()[frame] = static_cast<std::int64_t>(schedule.frames.size());
      schedule.frames.push_back(frame);
    }
    distance += schedule.frame_stride;
  }
  return schedule;
}

}  // namespace axial::detail
