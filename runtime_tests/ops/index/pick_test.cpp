// Each way in which the host picks entries, against plain loops. The long lines are cut into pieces for threads.
#include <map>

#include "support/reference.hpp"

TEST_SUITE_BEGIN("pick");

namespace {

/// Integers from `-range / 2` on, in no order.
Ints scrambled(std::int64_t count, std::int64_t range, std::uint64_t seed = 1) {
  Ints values(static_cast<std::size_t>(count));
  for (std::int64_t& value : values) {
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    value = static_cast<std::int64_t>(seed >> 24) % range - range / 2;
  }
  return values;
}

template <class X>
Ints as_ints(const X& x) {
  return to_vector(cast<std::int64_t>(x));
}

/// The rows of a ragged batch with `width` elements in an entry, after `pick(sequence, length)` has listed their picks.
template <class Pick>
Ints picked(const Ints& elements, const Ints& lengths, std::int64_t width, Pick pick) {
  const std::size_t row = elements.size() / lengths.size();
  std::vector<Ints> rows;
  std::size_t longest = 0;
  for (std::size_t sequence = 0; sequence < lengths.size(); ++sequence) {
    Ints& own = rows.emplace_back();
    for (const std::int64_t position : pick(sequence, lengths[sequence])) {
      const std::int64_t* entry = &elements[sequence * row] + position * width;
      own.insert(own.end(), entry, entry + width);
    }
    longest = std::max(longest, own.size());
  }
  Ints all;
  for (Ints& own : rows) {
    own.resize(longest);
    all.insert(all.end(), own.begin(), own.end());
  }
  return all;
}

/// Walks from the first entry to `position`, and turns at the ends.
std::int64_t bounced(std::int64_t position, std::int64_t length) {
  while (length > 1 && (position < 0 || position >= length))
    position = position < 0 ? -position : 2 * length - 2 - position;
  return length > 1 ? position : 0;
}

template <class T>
void check_picks(const Ints& lengths, std::int64_t width) {
  const Shape<Batch, Time, Channel> shape{batch_of(lengths), Size<Channel>{width}};
  Ints elements = scrambled(size<Batch>(shape) * size<Time>(shape) * width, 200);
  for (std::int64_t& element : elements) element += 100;
  const auto x = cast<T>(from_values<std::int64_t>(shape, elements));
  const auto check = [&](const auto& result, std::int64_t repeats, std::int64_t extra, auto position_at) {
    CHECK(as_ints(copy_as_batch_major(result)) ==
          picked(elements, lengths, width, [&](std::size_t, std::int64_t length) {
            Ints picks;
            for (std::int64_t i = 0; i < repeats * length + extra; ++i) picks.push_back(position_at(i, length));
            return picks;
          }));
  };
  using Int = std::int64_t;
  check(reverse<Time>(x), 1, 0, [](Int i, Int length) { return length - 1 - i; });
  check(reverse<Time>(copy_as_time_major(x)), 1, 0, [](Int i, Int length) { return length - 1 - i; });
  check(tile<Time>(x, 3), 3, 0, [](Int i, Int length) { return i % length; });
  check(pad<Time>(x, 9, 11, PadMode::reflect), 1, 20, [](Int i, Int length) { return bounced(i - 9, length); });
  check(pad<Time>(x, 9, 11, PadMode::circular), 1, 20, [](Int i, Int length) { return (i - 9 + 9 * length) % length; });
  check(pad<Time>(x, 9, 2, PadMode::edge), 1, 11,
        [](Int i, Int length) { return std::clamp<Int>(i - 9, 0, length - 1); });

  const Ints signs = scrambled(size<Batch>(shape) * size<Time>(shape), 10, 2);
  const auto mask = from_values<Int>(batch_of(lengths), signs) < 0;
  const Ints kept = picked(elements, lengths, width, [&](std::size_t sequence, Int length) {
    Ints picks;
    for (Int i = 0; i < length; ++i) {
      if (signs.data()[static_cast<Int>(sequence) * size<Time>(shape) + i] < 0) picks.push_back(i);
    }
    return picks;
  });
  CHECK(as_ints(boolean_mask<Time>(x, mask)) == kept);
  CHECK(as_ints(copy_as_batch_major(boolean_mask<Time>(copy_as_time_major(x), mask))) == kept);
  CHECK(as_ints(dynamic_partition<Time>(x, cast<int>(mask) * 2, 3)[2]) == kept);
  CHECK(as_ints(copy_time_unflattened(copy_time_flattened(x))) == as_ints(x));
}

}  // namespace

TEST_CASE("runs and masks pick entries of every size") {
  for (const std::int64_t width : {1, 2, 3, 4, 7, 8, 12, 20, 40, 70, 100})
    check_picks<std::uint8_t>({3, 1, 37, 2}, width);
  check_picks<int>({17000, 2, 33000}, 1);
}

TEST_CASE("picks that many lines share, and entries that are strided") {
  const Ints elements = scrambled(20 * 3, 1000);
  const auto x = from_values<std::int64_t>(grid(20, 3), elements);
  const Ints lengths(20, 3);
  const Ints reversed = picked(elements, lengths, 1, [](std::size_t, std::int64_t) { return Ints{2, 1, 0}; });
  CHECK(to_vector(reverse<Column>(x)) == reversed);
  CHECK(to_vector(transpose<Row, Column>(reverse<Column>(transpose<Column, Row>(x)))) == reversed);
  CHECK(to_vector(boolean_mask<Column>(x, from_values<bool>(Shape<Column>{x.shape()}, {true, false, true}))) ==
        picked(elements, lengths, 1, [](std::size_t, std::int64_t) {
          return Ints{0, 2};
        }));
}

TEST_CASE("a ragged view whose entries are strided is reversed and masked") {
  const auto x =
      from_values(Shape<Batch, Channel, Time>{batch_of({2, 1}), Size<Channel>{2}}, {1, 2, 3, 4, 5, junk, 6, junk});
  const auto view = transpose<Batch, Time, Channel>(x);
  CHECK(to_vector(reverse<Time>(view)) == Floats{2, 4, 1, 3, 5, 6, 0, 0});
  CHECK(to_vector(boolean_mask<Time>(view, sum<Channel>(x) > 4)) == Floats{2, 4, 5, 6});
}

TEST_CASE("the lengths of a mask that is longer than a word") {
  const Ints lengths{19, 0, 8, 9, 3};
  auto mask = sequence_mask<Time>(batch_of(lengths));
  CHECK(to_vector(lengths_from_mask<Time>(mask)) == lengths);
  mask(Index<Batch>{4}, Index<Time>{16}) = true;
  CHECK(message_of<ShapeError>([&] { lengths_from_mask<Time>(mask); }) ==
        "lengths_from_mask: the mask along Time is no prefix: sequence 4 is false at 3 and true at 16");
}

TEST_CASE("nonzero finds the positions on three axes") {
  const Ints elements = scrambled(7 * 49 * 100, 3);
  const auto [a, b, c] =
      nonzero<Vocab>(from_values<std::int64_t>(Shape<Row, Column, Channel>{grid(7, 49), Size<Channel>{100}}, elements));
  Ints wanted[3];
  for (std::int64_t i = 0; i < 7 * 49 * 100; ++i) {
    if (elements.data()[i] == 0) continue;
    wanted[0].push_back(i / 4900);
    wanted[1].push_back(i / 100 % 49);
    wanted[2].push_back(i % 100);
  }
  CHECK(as_ints(a) == wanted[0]);
  CHECK(as_ints(b) == wanted[1]);
  CHECK(as_ints(c) == wanted[2]);
}

TEST_CASE("few and many distinct values, and those that another list lacks") {
  for (const std::int64_t range : {5, 3000, 100000}) {
    const Ints elements = scrambled(20000, range);
    // For each value, its first position and its count.
    std::map<std::int64_t, std::pair<std::int64_t, std::int64_t>> seen;
    Ints in_order;
    for (std::size_t i = 0; i < elements.size(); ++i) {
      if (seen.try_emplace(elements[i], i, 0).first->second.second++ == 0) in_order.push_back(elements[i]);
    }
    Ints first;
    Ints counts;
    for (const auto& [value, found] : seen) {
      first.push_back(found.first);
      counts.push_back(found.second);
    }
    const auto x = cast<int>(line(elements));
    const auto sorted = unique<Row>(x, UniqueOrder::sorted);
    CHECK(as_ints(sorted.first) == first);
    CHECK(as_ints(sorted.counts) == counts);
    CHECK(as_ints(gather(sorted.values, sorted.inverse)) == elements);
    CHECK(as_ints(unique<Row>(x).values) == in_order);

    const Ints others = scrambled(range / 2, 2 * range, 3);
    for (const std::int64_t other : others) seen.erase(other);
    Ints left;
    Ints changes;
    for (const std::int64_t element : elements) {
      if (seen.count(element) != 0) left.push_back(element);
      if (changes.empty() || changes.back() != element) changes.push_back(element);
    }
    CHECK(as_ints(list_diff<Row>(x, cast<int>(line(others))).values) == left);
    CHECK(as_ints(remove_labels<Row>(x, others)) == left);
    CHECK(as_ints(batched_uniq<Row>(x)) == changes);
  }
  CHECK(as_ints(batched_uniq<Row>(line(Ints(20000, -1)))) == Ints{-1});
}

TEST_CASE("distinct rows") {
  const auto found = unique<Row>(from_values(grid(5, 2), {2, 1, 1, junk, 2, 1, 1, 0, 1, -junk}), UniqueOrder::sorted);
  CHECK(as_ints(found.first) == Ints{3, 1, 0});
  CHECK(as_ints(found.inverse) == Ints{2, 1, 2, 0, 1});
}

TEST_CASE("edit distances of sequences that are longer than a word") {
  for (const std::int64_t length : {1, 63, 64, 65, 150}) {
    const Ints a = scrambled(length, 4);
    const Ints b = scrambled(131, 5, 2);
    std::vector<Ints> distances(a.size() + 1, Ints(b.size() + 1));
    for (std::size_t i = 0; i <= a.size(); ++i) {
      for (std::size_t j = 0; j <= b.size(); ++j) {
        distances[i][j] = i == 0 || j == 0 ? static_cast<std::int64_t>(i + j)
                                           : std::min({distances[i - 1][j] + 1, distances[i][j - 1] + 1,
                                                       distances[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      }
    }
    CHECK(item(edit_distance<Row>(line(a), line(b))) == distances.back().back());
    CHECK(item(edit_distance<Row>(line(b), line(a))) == distances.back().back());
  }
}

TEST_CASE("threads share one long line that is sorted or ranked") {
  const Ints elements = scrambled(140000, 5000);
  const auto x = cast<float>(line(elements));
  const Ints order = as_ints(argsort<Row>(x));
  const auto key = [&](std::size_t i) { return std::pair(elements.at(static_cast<std::size_t>(order[i])), order[i]); };
  std::size_t rising = 1;
  while (rising < order.size() && key(rising - 1) < key(rising)) ++rising;
  CHECK(rising == elements.size());
  CHECK(as_ints(bottom_k<Row>(full<int>(rows(3000), INT32_MIN), 2).indices) == Ints{0, 1});
  CHECK(as_ints(bottom_k<Row>(x, 50).indices) == Ints(order.begin(), order.begin() + 50));
}

TEST_CASE("rows are fetched ahead from a table that outgrows the caches") {
  const auto numbers = cast<std::int64_t>(iota<Row>(grid(40000, 2))) + zeros<std::int64_t>(grid(40000, 2));
  Ints ids = scrambled(40, 40000);
  for (std::int64_t& id : ids) id += 20000;
  const auto found = gather(numbers, from_values<Index<Row>>(Shape<Vocab>{Size<Vocab>{40}}, ids));
  CHECK(as_ints(select<Column>(found, 1)) == ids);
}

TEST_CASE("threads share out the ids of rows that are added") {
  const Ints ids = scrambled(2200, 7);
  const auto updates = ones<int>(grid(2200, 64)) + cast<int>(iota<Column>(grid(2200, 64)));
  Ints sums(7 * 64);
  for (const std::int64_t id : ids) {
    for (std::int64_t i = 0; i < 64; ++i) sums.data()[(id + 3) * 64 + i] += i + 1;
  }
  const Shape<Vocab, Column> table{Size<Vocab>{7}, Size<Column>{64}};
  CHECK(to_vector(cast<std::int64_t>(scatter_add(table, cast<Index<Vocab>>(line(ids) + 3), updates))) == sums);
  CHECK_THROWS_AS(scatter_add(table, cast<Index<Vocab>>(line(ids) + 4), updates), IndexError);
}

TEST_SUITE_END();
