// Tests of the marking itself, and of the three forms of each puzzle. CMakeLists.txt lists the puzzles.
#pragma once

#include <doctest/doctest.h>

#include <set>

#include "checks.hpp"

namespace marking {

/// `check(trial, function)` is the puzzle's check.
template <class Check, class Function>
void test_puzzle(Check check, Function unsolved, Function solution, Function mistake) {
  std::ostringstream report;
  const auto mark_of = [&](Function function) { return mark([&](Trial& trial) { check(trial, function); }, report); };
  const bool passes = mark_of(solution) == Mark::right;
  CHECK_MESSAGE(passes, report.str());
  CHECK(mark_of(unsolved) == Mark::not_written);
  CHECK(mark_of(mistake) == Mark::wrong);
  CHECK_MESSAGE(report.str().size() < 1000, report.str());
}

TEST_CASE("the trials have empty and full sequences, spare padding, and sizes that differ") {
  std::set<std::string> kinds;
  for (int number = 0; number < Trial::count; ++number) {
    Trial trial(number);
    const auto x = trial.numbers<Batch, Time>(trial.sequences());
    const std::vector<std::int64_t> each = lengths<Time>(x);
    const auto [shortest, longest] = std::minmax_element(each.begin(), each.end());
    if (*shortest == 0)
      kinds.insert(*longest == 0 ? "all empty" : *longest == size<Time>(x) ? "empty and full" : "empty");
    if (*shortest == size<Time>(x)) kinds.insert("all full");
    if (*shortest > 0 && *longest < size<Time>(x)) kinds.insert("none full");
    if (size<Batch>(x) == 1) kinds.insert("alone");
    if (number % 5 != 4) CHECK(size<Batch>(x) != size<Time>(x));
    for (const auto b : indices<Batch>(x)) {
      for (Index<Time> t{each[b.value]}; t.value < size<Time>(x); ++t) {
        CHECK_FALSE(std::abs(x(b, t)) < 100);
        if (std::isnan(x(b, t))) kinds.insert("NaN");
      }
    }
  }
  CHECK(kinds ==
        std::set<std::string>{"NaN", "all empty", "all full", "alone", "empty", "empty and full", "none full"});
}

TEST_CASE("results differ in their valid entries and their lengths, but not in their padding") {
  const auto expected = batch_of({{1, 2}, {3}});
  const auto against = [&](const Data<Batch, Time>& found) { return difference(Entries(expected), Entries(found)); };
  const Shape<Batch, Time> roomy{Size<Batch>{2}, Size<Time>{3}, Lengths<Time>{2, 1}};
  CHECK(against(from_values(roomy, {1, 2, 9, 3, 9, 9})).empty());
  CHECK(against(batch_of({{1, 2}, {3, 0}})) == "the lengths of Time differ");
  CHECK(against(batch_of({{1, 2}})) == "the size of Batch differs");
  CHECK(against(batch_of({{1, 2.01F}, {3}})) == "the values differ, first at Batch 0, Time 1");
  CHECK(against(batch_of({{1, 2}, {NAN}})) == "the values differ, first at Batch 1, Time 0");
}

TEST_CASE("a failure shows the input, what was expected and what came") {
  Trial trial(0);
  const auto x = batch_of({{1, 2}, {3}});
  trial.compare(
      batch_of({{1, 2}, {4}}), [](const Data<Batch, Time>& same) { return same; }, {"x"}, x);
  CHECK(trial.failure() ==
        R"(For this input, the values differ, first at Batch 1, Time 0. An underscore is padding, which holds garbage.

  x [Batch=2, Time=2{2,1}]
    [[1, 2],
     [3, _]]

  expected [Batch=2, Time=2{2,1}]
    [[1, 2],
     [4, _]]
  but got [Batch=2, Time=2{2,1}]
    [[1, 2],
     [3, _]]
)");
}

}  // namespace marking
