// Random parameters for a model that is split.
#pragma once

#include <axial/distributed/files.hpp>
#include <axial/reflect/parameters.hpp>

namespace axial {
namespace detail::ranks {

/// As `DrawingAll`, for this rank's parts.
template <class Sizes>
class DrawingParts {
 public:
  DrawingParts(const Cutter& cutter, const Sizes& sizes) : cutter_(cutter), sizes_(sizes) {}

  template <class X>
  shape_t<X> shape() const {
    return shape_with<shape_t<X>>(mp_copy_if<AxesOf<X>, IsSharded>{});
  }

  template <class X>
  auto normal(std::uint64_t seed) const {
    return normal<element_t<X>, space_t<X>>(shape<X>(), seed);
  }

 private:
  template <class A>
  std::int64_t whole_size() const {
    return detail::extent<WholeOf<A>>(Shape<WholeOf<A>>{sizes_});
  }

  template <class A>
  dist::Part part() const {
    return cutter_.part_along(ranks::file_axis<A>(), whole_size<A>());
  }

  template <class S, class... Shards>
  S shape_with(mp_list<Shards...> /*shards*/) const {
    return S{sizes_, Size<Shards>{part<Shards>().size()}...};
  }

  /// A value depends on its place in the whole parameter, so that is drawn. It has no axes of its own here, as two
  /// of them may be parts of one.
  template <class T, class Space, class... Axes>
  auto normal(const Shape<Axes...>& own, std::uint64_t seed) const {
    const std::int64_t sizes[] = {whole_size<Axes>()..., 0};
    const std::int64_t begins[] = {part<Axes>().begin..., 0};
    Strides<sizeof...(Axes)> strides{};
    std::int64_t count = 1;
    std::int64_t offset = 0;
    for (int axis = int{sizeof...(Axes)} - 1; axis >= 0; --axis) {
      strides.data()[axis] = count;
      offset += begins[axis] * count;
      count = checked_affine("dist::randomize_parameters", detail::dims(own).name(axis), sizes[axis], count, 0);
    }
    return detail::view_of(axial::random_normal<T, Space>(training::flat_shape(count), seed), own, strides, offset);
  }

  const Cutter& cutter_;
  const Sizes& sizes_;
};

}  // namespace detail::ranks

namespace dist {

/// Gives `model` this rank's part of what `randomize_parameters` gives the whole. `sizes` has the whole axes, which are
/// cut as for `dist::load`. One whole parameter at a time is in memory.
template <class... Rs, class Model, class Sizes = Shape<>, class... Grains, detail::ranks::IfGrains<Grains...> = 0>
auto randomize_parameters([[maybe_unused]] const Mesh<Rs...>& mesh, [[maybe_unused]] Model& model,
                          [[maybe_unused]] std::uint64_t seed, [[maybe_unused]] double deviation,
                          [[maybe_unused]] const Sizes& sizes = {}, [[maybe_unused]] const Grains&... grains) {
  using Rule = detail::ranks::LoadsParts<detail::mp_list<Rs...>, Model>;
  const char* const operation = "dist::randomize_parameters";
  if constexpr (is_error_v<Rule>) {
    (void)sizeof(Rule);
  } else {
    if (mesh.size() > 1) {
      detail::ranks::agree_on(
          operation, *detail::ranks::MeshAccess::job_of(mesh),
          operation + (" with the seed " + std::to_string(seed)) + " for " + axial::to_string(sizes));
    }
    detail::ranks::Cutter cutter(operation, detail::ranks::lines_of(mesh), {grains...}, /*chooses_grains=*/false);
    cutter.settle();
    detail::draw_parameters(model, seed, deviation, std::nullopt, detail::ranks::DrawingParts<Sizes>(cutter, sizes));
  }
}

}  // namespace dist
}  // namespace axial
