#include <axial/distributed/census.hpp>
#include <axial/distributed/mesh.hpp>

namespace axial::detail::ranks {
namespace {

/// More than any machine has, and few enough for `int`.
constexpr std::int64_t most_ranks = 1 << 24;

class ImaginedJob : public Job {
 public:
  explicit ImaginedJob(int count) : Job(0, count) {}

  std::vector<Words> exchange(const char* /*operation*/, const Words& own) override {
    return {static_cast<std::size_t>(size()), own};
  }

  Link& link(const char* operation, int /*stride*/, int /*size*/) override {
    fail<Error>(operation,
                {"a mesh without a World only imagines its other ranks, and takes tensors in Trace or Sketch"});
  }
};

std::string describe_mesh(const std::int64_t* sizes, const Line* lines, int count) {
  std::string text = "Mesh[";
  for (int i = 0; i < count; ++i)
    text += (i > 0 ? ", " : "") + type_in(lines[i].name()) + (sizes[i] < 0 ? "" : '=' + std::to_string(sizes[i]));
  return text + ']';
}

/// The product of the sizes that are given.
std::int64_t given_ranks(const std::int64_t* sizes, const Line* lines, int count) {
  std::int64_t product = 1;
  for (int i = 0; i < count; ++i) {
    if (sizes[i] < 0) continue;
    if (sizes[i] == 0 || sizes[i] > most_ranks / product) {
      fail<ShapeError>("Mesh", {"a mesh has from 1 to ", most_ranks, " ranks, which ", lines[i].name, " of size ",
                                sizes[i], " does not allow"});
    }
    product *= sizes[i];
  }
  return product;
}

}  // namespace

void lay_out(std::shared_ptr<Job> job, const std::int64_t* sizes, Line* lines, int count) {
  const bool is_real = job != nullptr;
  const std::string plan = describe_mesh(sizes, lines, count);
  if (is_real) agree_on("Mesh", *job, plan);
  const std::int64_t given = given_ranks(sizes, lines, count);
  if (!is_real) job = std::make_shared<ImaginedJob>(static_cast<int>(given));
  int stride = 1;
  for (int i = count - 1; i >= 0; --i) {
    const auto size = static_cast<int>(sizes[i] < 0 ? job->size() / given : sizes[i]);
    lines[i] = {job, lines[i].name, size, stride};
    stride *= size;
  }
  if (stride != job->size())
    fail<ShapeError>("Mesh", {"the world has ", job->size(), " ranks, which do not fill ", plan.c_str()});
  for (int i = 0; is_real && i < count; ++i) {
    if (lines[i].size > 1) lines[i].link("Mesh");
  }
}

dist::Part part_of(const char* operation, std::int64_t size, std::int64_t grain, int place, int count) {
  if (size < 0 || grain < 1 || size % grain != 0)
    fail<ShapeError>(operation, {"the size ", size, " cannot be cut at multiples of ", grain});
  const std::int64_t each = size / grain / count;
  const std::int64_t longer = size / grain % count;
  const auto begin_of = [&](std::int64_t rank) { return (rank * each + (rank < longer ? rank : longer)) * grain; };
  return {begin_of(place), begin_of(place + 1)};
}

void check_root(int root, int count) {
  if (root < 0 || root >= count)
    fail<IndexError>("broadcast", {"the root ", root, " is none of the ", count, " ranks"});
}

void check_no_empty_line(const char* operation, const Dims& whole) {
  const int axis = whole.rank() - 1;
  whole.for_each_sequence(axis, [&](const Point& point) {
    if (whole.length(axis, point) == 0)
      fail<ShapeError>(operation, {"a sequence along ", whole.name(axis), " has length 0, and needs at least 1"});
  });
}

}  // namespace axial::detail::ranks
