// The axes of the run-time tests.
#pragma once

#include <axial/axial.hpp>
#include <limits>

using namespace axial;

struct Row : Dynamic {};
struct Column : Dynamic {};
struct Channel : Dynamic, FeatureRole {};
struct Vocab : Dynamic {};
struct Heads : Static<2> {};
struct Depth : Static<3> {};
struct Hidden : Static<6>, FeatureRole {};
struct Target : Ragged<Batch> {};
struct Hyp : Ragged<Batch, Beam> {};
/// Ragged under a ragged axis.
struct Letter : Ragged<Batch, Time> {};
using Key = Prime<Time>;

using Floats = std::vector<float>;
using Ints = std::vector<std::int64_t>;

inline constexpr float inf = std::numeric_limits<float>::infinity();
/// What the tests put into padding.
inline constexpr float junk = std::numeric_limits<float>::quiet_NaN();

/// A batch with these lengths, padded to the longest.
inline Shape<Batch, Time> batch_of(const Ints& lengths) {
  return {Size<Batch>{lengths.size()}, Lengths<Time>{lengths}};
}

/// Two sequences, with NaN in the padding.
inline Data<Batch, Time> three_and_two() { return from_values(batch_of({3, 2}), {1, 2, 3, 4, 5, junk}); }

inline Shape<Row> rows(std::int64_t count) { return Shape<Row>{Size<Row>{count}}; }

inline Shape<Row, Column> grid(std::int64_t row_count, std::int64_t column_count) {
  return {Size<Row>{row_count}, Size<Column>{column_count}};
}

template <class T = float>
Tensor<T, Host, Row> line(const std::vector<T>& values) {
  return from_values<T>(Shape<Row>{Size<Row>{values.size()}}, values);
}
