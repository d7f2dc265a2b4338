// What comes before each collective: all ranks tell each other what they are about to do, and with which shape.
#pragma once

#include <axial/distributed/job.hpp>
#include <axial/shape/dims.hpp>

namespace axial::detail::ranks {

/// One rank's view of a collective.
struct Call {
  const char* operation = nullptr;
  Dims dims = {};
  kernels::Type type = kernels::Type::none;
  /// The axis that the collective splits or joins, or -1.
  int axis = -1;
  /// The axes whose sizes and lengths may differ along the line. So may those of their children.
  AxisBits loose = 0;
  /// An argument that must be the same everywhere, and its name.
  std::int64_t number = 0;
  const char* number_name = nullptr;
  bool is_backward = false;
  /// That of the `Wire` of its space, if it has one.
  std::string (*where)(const char* operation, const Line& line) = nullptr;
  /// This one may differ.
  bool has_gradient = false;
};

/// The calls of the ranks in a line. It is taken over the whole job, so that all ranks throw if any line disagrees, and
/// so that ranks which wait on different lines still meet.
class Census {
 public:
  /// Throws `RankError` if the calls differ.
  Census(const Line& line, const Call& call);

  bool has_gradient() const;

  /// Each rank's size of `axis`.
  Words sizes(int axis) const;

  /// Writes the shape of all parts along the axis `joined`, one after another. It has the largest of the other sizes
  /// and lengths. For -1 it has the largest of all.
  void write_whole(const DimsWriter& to, int joined) const;

 private:
  /// What a rank has told.
  struct Answer {
    Answer(const Words& words, const Dims& own);

    bool has_gradient;
    Words sizes;
    /// For each axis, row-major over its parents. Empty if it has none.
    std::vector<Words> lengths;

    std::int64_t length(const Dims& axes, int axis, const Point& point) const;
  };

  void compare(const Answer& first, int first_rank, const Answer& other, int other_rank) const;
  void write_sizes(const DimsWriter& to, int joined) const;
  void write_lengths(const DimsWriter& to, int joined) const;
  std::int64_t length_in_all(const DimsWriter& to, int axis, int joined, Point point) const;

  const char* operation_;
  /// It refers to the shape of the call.
  Dims own_;
  AxisBits loose_;
  /// Those of this rank's line.
  std::vector<Answer> answers_;
};

/// Returns once all ranks have called it with the same `plan`, and throws `RankError` if they have not.
void agree_on(const char* operation, Job& job, const std::string& plan);

/// The same, with the `text` of each rank.
std::vector<std::string> texts_of_all(const char* operation, Job& job, const std::string& plan,
                                      const std::string& text);

/// The same, where the ranks of each line `along` one mesh axis, or else all, must also have the same `lines` of text.
/// The error names the first that differs.
void agree_on_lines(const char* operation, Job& job, const std::string& plan, const std::string& lines,
                    const Line* along = nullptr);

/// Returns once all ranks have called it, with the `text` of the rank `root`.
std::string tell_all(const char* operation, Job& job, const std::string& text, int root);

}  // namespace axial::detail::ranks
