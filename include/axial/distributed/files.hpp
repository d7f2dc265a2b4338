// Loading this rank's part of a file, which holds whole tensors. All ranks call each of these, and all or none throw.
#pragma once

#include <axial/distributed/file_parts.hpp>
#include <axial/distributed/steps.hpp>

namespace axial {
namespace detail::ranks {

/// As `TakingAll`, for this rank's parts.
class TakingParts {
 public:
  explicit TakingParts(Cutter& cutter, bool ignores_names = false) : cutter_(cutter), ignores_names_(ignores_names) {}

  template <class X>
  void check(const StoredTensor& stored) {
    FileParts::shape<X>(stored.file, stored.name, ignores_names_);
    cutter_.note(stored, ranks::file_axes(AxesOf<X>{}), stored.file.block_size(stored.name));
  }

  template <class X>
  void note_format(const StoredTensor& stored, WeightFormat format) {
    if (kernels::is_quantized(format))
      cutter_.note(stored, ranks::file_axes(AxesOf<X>{}), kernels::info_of(format).block_values);
  }

  template <class X>
  X tensor(const StoredTensor& stored) const {
    const TensorFile part = file<X>(stored);
    if constexpr (mp_empty<RanksOf<AxesOf<X>>>::value) {
      return FileParts::read<X>(part, stored.name, FileParts::shape<X>(part, stored.name, true));
    } else {
      // Only the whole has lengths in the file.
      shape_t<X> shape = FileParts::shape<X>(stored.file, stored.name, true);
      int axis = 0;
      for (const std::vector<FileRange>& own : box_of<X>(stored))
        shape = ranks::part_shape<shape_t<X>>("dist::load", shape, axis++, {own[0].begin, own[0].end});
      return FileParts::read<X>(part, stored.name, std::move(shape));
    }
  }

  template <class X>
  TensorFile file(const StoredTensor& stored) const {
    return FileParts::cut(stored.file, stored.name, box_of<X>(stored));
  }

  template <class X>
  std::string id(const StoredTensor& stored) const {
    return text_of(box_of<X>(stored)) + ' ' + stored.name;
  }

 private:
  template <class X>
  FileBox box_of(const StoredTensor& stored) const {
    return cutter_.box_of(stored, ranks::file_axes(AxesOf<X>{}));
  }

  Cutter& cutter_;
  bool ignores_names_;
};

/// Checks that the mesh can cut the axes in the list `Shards`.
template <class MeshAxes, class Shards>
using Cuts =
    FirstError<InMesh<MeshAxes, Shards>, NoneOf<mp_copy_if<Shards, IsPacked>, errors::PackedAxis, ToShape<Shards>>>;

template <class MeshAxes, class Model>
using LoadsParts = FirstError<ReflectsWritably<Model>, Cuts<MeshAxes, ShardsIn<Model>>>;

template <class MeshAxes, class X>
using LoadsPart = FirstError<mp_if_c<is_tensor_v<X>, Usable<X>, Require<LayerReader<X>::exists, errors::NotATensor<X>>>,
                             Cuts<MeshAxes, ShardsIn<X>>>;

template <class... Option>
using IfGrains = std::enable_if_t<(std::is_same_v<Option, Grain> && ...), int>;

template <class X, class Option>
inline constexpr bool is_load_option_v = std::is_same_v<Option, Grain> || std::is_same_v<Option, ByPosition> ||
                                         (std::is_same_v<Option, WeightFormat> && LinearParts<X>::is_quantized);

struct LoadOptions {
  std::vector<Grain> grains;
  std::optional<WeightFormat> format;
  bool ignores_names = false;

  void take(const Grain& grain) { grains.push_back(grain); }
  void take(WeightFormat asked) { format = asked; }
  void take(ByPosition /*option*/) { ignores_names = true; }
};

template <class X, class Mesh>
X load_part(const Mesh& mesh, const StoredTensor& stored, const LoadOptions& options) {
  const char* const operation = "dist::load";
  Cutter cutter(operation, ranks::lines_of(mesh), options.grains, /*chooses_grains=*/false);
  TakingParts taking(cutter, options.ignores_names);
  std::function<X()> read;
  all_or_none(operation, MeshAccess::job_of(mesh), [&] {
    if constexpr (is_tensor_v<X>) {
      taking.check<X>(stored);
      read = [&] { return taking.tensor<X>(stored); };
    } else {
      using Weight = typename LinearParts<X>::Weight;
      detail::check_asked_format(operation, options.format);
      taking.check<Weight>(stored);
      const WeightFormat format = LayerReader<X>::kept(stored.file, stored.name, options.format);
      taking.note_format<Weight>(stored, format);
      read = [&, format] {
        return detail::make_layer(LayerReader<X>::source(taking.file<Weight>(stored), stored.name, "", true), format);
      };
    }
  });
  cutter.settle();
  std::optional<X> loaded;
  all_or_none(operation, MeshAccess::job_of(mesh), [&] { loaded.emplace(read()); });
  return std::move(loaded).value();
}

inline TensorFile opened(const TensorFile& file) { return file; }
inline TensorFile opened(const std::string& path) { return detail::open_tensor_file(path); }

/// A `TensorFile`, or a path.
template <class File>
using IfFile = decltype(void(ranks::opened(std::declval<const File&>())), 0);

template <class Mesh, class Model, class File>
void load_parts(const Mesh& mesh, Model& model, const File& given, const Naming& naming,
                std::optional<WeightFormat> format, std::vector<Grain> grains) {
  const char* const operation = "dist::load_parameters";
  Job* const job = MeshAccess::job_of(mesh);
  Cutter cutter(operation, ranks::lines_of(mesh), std::move(grains), /*chooses_grains=*/true,
                ranks::state_boxes(operation, mesh, model));
  TakingParts taking(cutter);
  std::unique_ptr<TensorFile> file;
  std::unique_ptr<Load> load;
  all_or_none(operation, job, [&] {
    file = std::make_unique<TensorFile>(ranks::opened(given));
    load = std::make_unique<Load>(Load{Audit(*file, naming), format, {}});
    detail::check_model(*load, taking, model);
  });
  cutter.settle();
  std::unique_ptr<Loading<TakingParts>> read;
  all_or_none(operation, job,
              [&] { read = std::make_unique<Loading<TakingParts>>(detail::read_model(*load, taking, model)); });
  read->commit();
}

}  // namespace detail::ranks

namespace dist {

/// An option of loading: the shards of `A` are cut at multiples of `size`, as by `mesh.part(whole, size)`.
template <class A>
detail::ranks::Grain grain(std::int64_t size) {
  return {detail::ranks::file_axis<A>(), size};
}

/// `file.load<X>(name, options...)`, where each shard among the axes of `X` takes this rank's part. Grains are options
/// too. Throws `ShapeError` if a part would end within a quantised block.
template <class X, class... Rs, class... Option,
          std::enable_if_t<(detail::ranks::is_load_option_v<X, Option> && ...), int> = 0>
auto load([[maybe_unused]] const Mesh<Rs...>& mesh, [[maybe_unused]] const TensorFile& file,
          [[maybe_unused]] std::string_view name, [[maybe_unused]] const Option&... option) {
  using Rule = detail::ranks::LoadsPart<detail::mp_list<Rs...>, X>;
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(Rule), "dist::load");
  } else {
    detail::ranks::LoadOptions options;
    (options.take(option), ...);
    return detail::ranks::load_part<X>(mesh, {file, std::string(name), ""}, options);
  }
}

/// `load_parameters` from a `file` or a path, where each shard takes this rank's part. An axis without one of the
/// `grains` is cut between the blocks of all quantised weights that have it. The state of an optimiser is cut as its
/// parameters are. If any rank throws, all models stay as they were.
template <class... Rs, class Model, class File, class... Grains, detail::ranks::IfFile<File> = 0,
          detail::ranks::IfGrains<Grains...> = 0>
auto load_parameters([[maybe_unused]] const Mesh<Rs...>& mesh, [[maybe_unused]] Model& model,
                     [[maybe_unused]] const File& file, [[maybe_unused]] const Naming& naming = {},
                     [[maybe_unused]] std::optional<nn::WeightFormat> format = std::nullopt,
                     [[maybe_unused]] const Grains&... grains) {
  using Rule = detail::ranks::LoadsParts<detail::mp_list<Rs...>, Model>;
  if constexpr (is_error_v<Rule>)
    (void)sizeof(Rule);
  else
    detail::ranks::load_parts(mesh, model, file, naming, format, {grains...});
}

/// The same for a new model.
template <class Model, class... Rs, class File, class... Grains, detail::ranks::IfFile<File> = 0,
          detail::ranks::IfGrains<Grains...> = 0>
auto load_parameters([[maybe_unused]] const Mesh<Rs...>& mesh, [[maybe_unused]] const File& file,
                     [[maybe_unused]] const Naming& naming = {},
                     [[maybe_unused]] std::optional<nn::WeightFormat> format = std::nullopt,
                     [[maybe_unused]] const Grains&... grains) {
  std::remove_const_t<Model> model{};
  using Rule = detail::ranks::LoadsParts<detail::mp_list<Rs...>, decltype(model)>;
  if constexpr (is_error_v<Rule>)
    (void)sizeof(Rule);
  else
    detail::ranks::load_parts(mesh, model, file, naming, format, {grains...});
  return model;
}

}  // namespace dist
}  // namespace axial
