// The axes of all puzzles. Batch, Time and Beam are Axial's own.
#pragma once

#include <axial/axial.hpp>
#include <stdexcept>

using namespace axial;

struct Row : Dynamic {};
struct Column : Dynamic {};
struct Channel : Dynamic {};
struct Out : Dynamic {};
struct Vocab : Dynamic {};
struct Hidden : Static<6> {};
struct Heads : Static<2> {};
struct Depth : Static<3> {};
struct Taps : Static<3> {};
/// The positions of a second batch of sequences, whose lengths are not those of `Time`.
struct Source : Ragged<Batch> {};
using Key = Prime<Time>;

template <class... Axes>
using Flags = Tensor<bool, Host, Axes...>;

struct NotWritten : std::logic_error {
  NotWritten() : std::logic_error("the function is not written yet") {}
};

/// Stands for the body that you write.
template <class... Arguments>
[[noreturn]] void not_written(const Arguments&... /*arguments*/) {
  throw NotWritten();
}
