// Which part of each tensor in a file is this rank's.
#pragma once

#include <axial/distributed/mesh.hpp>
#include <axial/grad/optimizers.hpp>
#include <axial/reflect/files.hpp>

namespace axial::detail::ranks {

/// Runs `work`, which calls no collective. If it throws on any rank, all throw: the others a `RankError` with its
/// message. The `job` is null for a process alone.
void all_or_none(const char* operation, Job* job, const std::function<void()>& work);

template <class... Rs>
std::vector<Line> lines_of(const dist::Mesh<Rs...>& mesh) {
  return {MeshAccess::line<Rs>(mesh)...};
}

/// Finds the parameter of each buffer in a model's optimisers.
class OwnerFinder : public Visitor {
 public:
  template <class Visit, class Layer>
  void within_state([[maybe_unused]] const Visit& visit, [[maybe_unused]] const Layer& layer) {
    if constexpr (std::is_base_of_v<training::OptimizerMembers, Members<Layer>>) {
      coming_ = training::OptimizerMembers::owners(layer);
      next_ = 0;
      visit();
    }
  }

  template <class X>
  void operator()(const std::string& path, const X& /*x*/) {
    const training::Listed* const owner = next_ < coming_.size() ? coming_[next_++] : nullptr;
    if (owner) found.emplace(is_tensor_v<X> ? path : join_path(path, "weight"), *owner);
  }

  std::map<std::string, training::Listed> found;

 private:
  std::vector<const training::Listed*> coming_;
  std::size_t next_ = 0;
};

/// By the buffer's path.
template <class Model>
std::map<std::string, training::Listed> state_owners(const Model& model) {
  OwnerFinder finder;
  detail::walk(finder, "", model);
  return std::move(finder.found);
}

std::map<std::string, FileBox> place_buffers(const char* operation, const std::vector<Line>& lines,
                                             const std::map<std::string, training::Listed>& owners);

/// For each buffer of a sharded parameter, this rank's part of the matrix that one process would have. It is cut as the
/// parameter was when the optimiser was made. All ranks call it.
template <class... Rs, class Model>
std::map<std::string, FileBox> state_boxes(const char* operation, const dist::Mesh<Rs...>& mesh, const Model& model) {
  return ranks::place_buffers(operation, ranks::lines_of(mesh), ranks::state_owners(model));
}

/// The axis along which the ranks cut the whole axis `A`, and the positions of `A` for each of its own. So heads are
/// cut alike, whether or not they are merged with a static depth.
template <class A, class = void>
struct CutAlong {
  using Axis = A;
  static constexpr std::int64_t scale = 1;
};
template <class A>
struct CutAlong<Prime<A>> : CutAlong<A> {};
template <class A, class... Inner>
struct CutAlong<Merged<A, Inner...>, std::enable_if_t<(... && (static_size_v<Inner> > 0))>> {
  using Axis = typename CutAlong<A>::Axis;
  static constexpr std::int64_t scale = CutAlong<A>::scale * static_factor<Inner...>;
};

/// An axis of a parameter.
struct FileAxis {
  /// These two are those of `CutAlong`.
  Signature along;
  std::int64_t scale;
  /// These two are of the whole axis.
  Signature name;
  std::int64_t static_size;
  /// Null if it is no shard.
  Signature ranks;
};

template <class A, class Whole = WholeOf<A>>
FileAxis file_axis() {
  return {&signature_of<typename CutAlong<Whole>::Axis>, CutAlong<Whole>::scale, &signature_of<Whole>,
          static_size_v<Whole>, mesh_axis_of<A>};
}

template <class... Axes>
std::vector<FileAxis> file_axes(mp_list<Axes...> /*axes*/) {
  return {ranks::file_axis<Axes>()...};
}

/// What `dist::grain` gives.
struct Grain {
  FileAxis axis;
  std::int64_t size;
};

/// Hears of all tensors of a load, and then cuts them.
class Cutter {
 public:
  /// With `chooses_grains`, an axis without one among the `grains` gets the least that cuts no block. The `buffers` are
  /// those of `state_boxes`.
  Cutter(const char* operation, std::vector<Line> lines, std::vector<Grain> grains, bool chooses_grains,
         std::map<std::string, FileBox> buffers = {});

  /// The tensor has the rank of `axes`, and must be cut between blocks of that many values. Throws `ShapeError` if it
  /// has not the sizes of the whole.
  void note(const StoredTensor& stored, const std::vector<FileAxis>& axes, std::int64_t block);

  /// Throws `RankError` if the ranks have noted other tensors or grains, and `ShapeError` if a grain does not fit.
  void settle();

  FileBox box_of(const StoredTensor& stored, const std::vector<FileAxis>& axes) const;
  /// This rank's part of an `axis` whose whole has that `size`.
  dist::Part part_along(const FileAxis& axis, std::int64_t size) const;

 private:
  /// A sharded axis of a tensor, which stands for all like it.
  struct Need {
    std::string where;
    FileAxis axis;
    std::int64_t size;
    std::int64_t block;
  };

  const Grain* given_for(const FileAxis& axis) const;
  /// In positions of the `axis`, whose whole has that `size`.
  std::int64_t grain_of(const FileAxis& axis, std::int64_t size) const;
  void check(const Need& need) const;

  const char* operation_;
  std::vector<Line> lines_;
  std::vector<Grain> grains_;
  bool chooses_grains_;
  std::map<std::string, FileBox> buffers_;
  std::vector<Need> needs_;
  /// By the name and the size of what is cut along.
  std::map<std::pair<std::string_view, std::int64_t>, std::int64_t> chosen_;
  /// All that the ranks must agree on.
  std::string plan_;
};

/// Tells boxes apart.
std::string text_of(const FileBox& box);

}  // namespace axial::detail::ranks
