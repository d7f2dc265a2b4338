#include <algorithm>
#include <axial/nn/recurrence.hpp>
#include <axial/shape/pick.hpp>
#include <numeric>

namespace axial::detail {

Schedule schedule_of(const Dims& frames, int along, bool reversed) {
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

  schedule.lanes_of_frames.resize(lengths.size() * static_cast<std::size_t>(size));
  for (std::int64_t step = 0; step < size; ++step) {
    std::int64_t active = 0;
    for (const std::int64_t sequence : schedule.sequences) {
      const std::int64_t length = lengths.data()[sequence];
      if (length <= step) break;
      const std::int64_t position = reversed ? length - 1 - step : step;
      const std::int64_t frame = (sequence / stride * size + position) * stride + sequence % stride;
      schedule.lanes_of_frames.data()[frame] = static_cast<std::int64_t>(schedule.frames.size());
      schedule.frames.push_back(frame);
      ++active;
    }
    if (active == 0) break;
    schedule.active.push_back(active);
  }
  return schedule;
}

}  // namespace axial::detail
