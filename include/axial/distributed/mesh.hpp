// Names for the ranks.
#pragma once

#include <axial/distributed/errors.hpp>
#include <axial/distributed/shard.hpp>
#include <axial/distributed/world.hpp>
#include <axial/rules/regroup.hpp>
#include <axial/shape/shape.hpp>

namespace axial::dist {

/// The positions from `begin` up to `end` of an axis.
struct Part {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  std::int64_t size() const { return end - begin; }
};

}  // namespace axial::dist

namespace axial::detail::ranks {

/// The part of the rank at `place` of `count`. Throws unless `grain` divides `size`.
dist::Part part_of(const char* operation, std::int64_t size, std::int64_t grain, int place, int count);

/// Throws `IndexError` unless `root` is one of so many ranks.
void check_root(int root, int count);

/// Throws `ShapeError` if a sequence along the last axis is empty.
void check_no_empty_line(const char* operation, const Dims& whole);

/// Fills in the `lines`, which have their names. A size of -1 takes the ranks that are left. A null `job` is imagined.
void lay_out(std::shared_ptr<Job> job, const std::int64_t* sizes, Line* lines, int count);

/// `Named`, or if that is `void` the only one of the list `MeshAxes`.
template <class MeshAxes, class Named>
using MeshAxis = mp_if<
    std::is_void<Named>,
    FirstError<Require<mp_size<MeshAxes>::value == 1, errors::MeshAxisNotNamed<ToShape<MeshAxes>>>, FrontOr<MeshAxes>>,
    FirstError<Require<mp_contains<MeshAxes, Named>::value,  //
                       errors::NotInMesh<Named, ToShape<MeshAxes>>>,
               Named>>;

struct MeshAccess {
  static const std::shared_ptr<Job>& job(const dist::World& world) { return world.job_; }

  template <class Ranks, template <class...> class Mesh, class... Axes>
  static const Line& line(const Mesh<Axes...>& mesh) {
    return mesh.lines_[mp_find<mp_list<Axes...>, Ranks>::value];
  }

  /// Null for a process alone.
  template <class Mesh>
  static Job* job_of(const Mesh& mesh) {
    return mesh.lines_[0].job.get();
  }
};

}  // namespace axial::detail::ranks

namespace axial::dist {

/// The ranks of a `World`, row-major over `Axes...`: neighbours differ along the last. Copies name the same ranks.
template <class... Axes>
class Mesh {  // NOLINT(readability-identifier-naming): clang names the counter that copies the array
  using List = detail::mp_list<Axes...>;
  using Check = detail::FirstError<detail::MakeShape<List>,
                                   detail::Require<(sizeof...(Axes) > 0), errors::NoAxisNamed<Shape<>>>, int>;
  static_assert(sizeof(Check) > 0);

 public:
  /// This process alone. It needs no MPI, and each `dist::` form is then the ordinary operation.
  Mesh() = default;

  /// All ranks make it together. It takes a `Size` for each run-time axis, of which one may be left to take the rest.
  /// Throws `ShapeError` unless they multiply to the size of the world.
  template <class... Sized>
  AXIAL_RAISES explicit Mesh(const World& world, Size<Sized>... sizes) {
    if constexpr (is_error_v<Takes<Sized...>>)
      (void)sizeof(Takes<Sized...>);
    else
      lay_out(detail::ranks::MeshAccess::job(world), sizes...);
  }

  /// The first of so many imagined ranks, whose parts all have the size of its own. It needs no MPI, and takes only
  /// tensors in `Trace` and `Sketch`.
  template <class First, class... Sized>
  AXIAL_RAISES explicit Mesh(Size<First> first, Size<Sized>... sizes) {
    if constexpr (is_error_v<Takes<First, Sized...>>)
      (void)sizeof(Takes<First, Sized...>);
    else
      lay_out(nullptr, first, sizes...);
  }

  /// This rank's place along the mesh axis `Ranks`, or without one in the world.
  template <class Ranks = void>
  AXIAL_RAISES int rank() const {
    if constexpr (std::is_void_v<Ranks>)
      return lines_[0].job ? lines_[0].job->rank() : 0;
    else
      return lines_[place<Ranks>].rank();
  }

  /// The number of ranks along `Ranks`, or without one in the world.
  template <class Ranks = void>
  AXIAL_RAISES int size() const {
    if constexpr (std::is_void_v<Ranks>)
      return lines_[0].job ? lines_[0].job->size() : 1;
    else
      return lines_[place<Ranks>].size;
  }

  /// What `shard` gives this rank of an axis with that `size`, cut at multiples of `grain`. The first ranks get one
  /// grain more than the others.
  template <class Ranks = void>
  AXIAL_RAISES Part part(std::int64_t size, std::int64_t grain = 1) const {
    const detail::ranks::Line& line = lines_[place<Ranks>];
    return detail::ranks::part_of("part", size, grain, line.rank(), line.size);
  }

 private:
  friend struct detail::ranks::MeshAccess;

  template <class... Sized>
  using Takes = typename detail::SplitSizesImpl<List, detail::mp_list<Sized...>>::type;

  template <class Ranks, class Rule = detail::ranks::MeshAxis<List, Ranks>>
  static constexpr std::size_t place = is_error_v<Rule> ? 0 * sizeof(Rule) : detail::mp_find<List, Rule>::value;

  template <class... Sized>
  void lay_out(const std::shared_ptr<detail::ranks::Job>& job, Size<Sized>... given) {
    const Shape<Sized...> checked{given...};
    std::int64_t sizes[] = {static_size_v<Axes>...};
    ((sizes[place<Sized>] = given.value), ...);
    detail::ranks::lay_out(job, sizes, lines_, sizeof...(Axes));
  }

  detail::ranks::Line lines_[sizeof...(Axes)] = {{nullptr, &detail::signature_of<Axes>}...};
};

}  // namespace axial::dist
