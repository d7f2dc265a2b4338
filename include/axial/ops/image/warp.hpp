// Sampling images between their pixels. With ragged axes, each image ends at its own size.
#pragma once

#include <axial/backend/host/resampling.hpp>
#include <axial/ops/image/blend.hpp>
#include <axial/ops/image/patches.hpp>
#include <axial/ops/layout/slice.hpp>
#include <tuple>

namespace axial {
namespace detail {

template <class Image, class H, class W, class Rows, class Columns>
struct Sampling {
  using From = Dense<Image>;
  using Points = rules::Elementwise<Dense<Rows>, Dense<Columns>>;
  using Parents = Within<AxesOf<From>, mp_append<ParentsIn<AxesOf<From>, H>, ParentsIn<AxesOf<From>, W>>>;
  using Ids = ToShape<Union<Parents, AxesOf<Points>>>;
  using Rule = FirstError<AllPresent<From, mp_list<H, W>>, Childless<From, H>, Childless<From, W>, Points,
                          Alike<Image, Rows, Columns>, OfKind<element_t<Image>, fn::Floats>,
                          rules::Gather<rules::Select<From, W>, H, Ids>>;
};

/// The pixels of an image as one axis, whose ids are offsets.
struct Pixel : Dynamic {};

/// The two pixels that some points lie between along one axis, as offsets, and the weight of the second.
template <class A, class Image, class Coordinates>
auto neighbours(const char* operation, const Image& image, const Coordinates& coordinates) {
  const std::int64_t stride = detail::strides_of(image)[axis_position_v<Image, A>];
  const auto last = axial::lazy(detail::lengths_in<A, space_t<Image>>(operation, image.shape())) - 1;
  const auto position = axial::eval(axial::clip(coordinates, 0, axial::cast<element_t<Coordinates>>(last)));
  const auto below = axial::eval(axial::minimum(axial::cast<std::int64_t>(axial::lazy(position)), last));
  return std::make_tuple(
      axial::lazy(below) * stride, axial::minimum(axial::lazy(below) + 1, last) * stride,
      axial::lazy(axial::eval(axial::lazy(position) - axial::cast<element_t<Coordinates>>(axial::lazy(below)))));
}

/// `rows` and `columns` are expressions with the shape `Ids` of the plan, in the type in which `image` is computed.
template <class S, class H, class W, class Image, class Rows, class Columns>
TensorLike<Image, S> sampled(const char* operation, const Image& image, const Rows& rows, const Columns& columns,
                             bool may_lack_pixels) {
  if constexpr (is_view_v<Image>) {
    // Offsets must not be negative.
    return detail::sampled<S, H, W>(operation, TensorLike<Image, shape_t<Image>>(image), rows, columns,
                                    may_lack_pixels);
  } else {
    using Flat = ToShape<mp_replace<mp_remove<AxesOf<Image>, W>, H, Pixel>>;
    auto strides = detail::strides_for<Flat>(image);
    strides[axis_position_v<Flat, Pixel>] = 1;
    const auto flat =
        detail::view_of(image, detail::derive<Flat>(operation, image.shape(), Shape<Pixel>{Size<Pixel>{1}}), strides);
    const S shape = detail::derive<S>(operation, flat.shape(), rows.shape());
    if (may_lack_pixels) {
      check_not_empty(operation, detail::dims(image.shape()), axis_position_v<Image, H>);
      check_not_empty(operation, detail::dims(image.shape()), axis_position_v<Image, W>);
    }
    const auto [top, bottom, down] = detail::neighbours<H>(operation, image, rows);
    const auto [left, right, across] = detail::neighbours<W>(operation, image, columns);
    const auto at = [&](const auto& offsets) {
      return detail::widened(detail::looked_up<Pixel>(operation, shape, flat, axial::eval(offsets), Trust::trusted));
    };
    const auto upper = axial::eval(detail::blended(at(top + left), at(top + right), across));
    const auto lower = axial::eval(detail::blended(at(bottom + left), at(bottom + right), across));
    return axial::eval(axial::cast<element_t<Image>>(detail::blended(axial::lazy(upper), axial::lazy(lower), down)));
  }
}

/// The same for coordinates that are tensors over some axes of `points`. With `IsFlow`, they are subtracted from the
/// positions along `H` and `W`.
template <class S, class H, class W, bool IsFlow, class Image, class Points, class Rows, class Columns>
TensorLike<Image, S> sampled_on_host(const char* operation, const Image& image, const Points& points, const Rows& rows,
                                     const Columns& columns) {
  using Axes = AxesOf<S>;
  using Others = ToShape<Without<AxesOf<Image>, mp_list<H, W>>>;
  auto out = detail::uninitialized<element_t<Image>, Host>(
      operation, detail::derive<S>(operation, detail::derive<Others>(operation, image.shape()), points));
  if (!IsFlow && detail::element_count(points) > 0) {
    check_not_empty(operation, detail::dims(image.shape()), axis_position_v<Image, H>);
    check_not_empty(operation, detail::dims(image.shape()), axis_position_v<Image, W>);
  }
  // The sides of the image are not the axes of those names that the points may have.
  const Source from{detail::dims(image.shape()),
                    Places<mp_replace<mp_replace<AxesOf<Image>, H, void>, W, Pixel>, Axes>::value};
  const auto coordinate = [&](int side, int moved, const auto& values) {
    return kernels::cpu::Coordinate{
        {from.dims.size(side), detail::strides_of(image)[side], lengths_operand(from, side)},
        detail::operand<Axes>(operation, values),
        IsFlow ? moved : -1};
  };
  kernels::cpu::run(kernels::cpu::Sample{detail::domain(out.shape()), detail::operand<Axes>(operation, out),
                                         detail::operand(operation, image, from),
                                         coordinate(axis_position_v<Image, H>, place_of<Axes, H>, rows),
                                         coordinate(axis_position_v<Image, W>, place_of<Axes, W>, columns)});
  return out;
}

}  // namespace detail

/// The image at the points with the coordinates `rows` along `H` and `columns` along `W`, whose axes take the place of
/// those two. A point outside the image takes the nearest on its edge; an empty image throws `IndexError`.
template <class H, class W, class Image, class Rows, class Columns, detail::if_shaped<Image> = 0>
auto interpolate_bilinear(const Image& image, const Rows& rows, const Columns& columns) {
  using Plan = detail::Sampling<Image, H, W, Rows, Columns>;
  using Rule = typename Plan::Rule;
  const detail::AsOne<Image, Rows, Columns> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, Image, Rows, Columns>), __func__, image, rows, columns);
  } else {
    const char* const operation = "interpolate_bilinear";
    const auto parents = detail::derive<detail::ToShape<typename Plan::Parents>>(operation, image.shape());
    const auto points = detail::derive<typename Plan::Ids>(operation, parents, rows.shape(), columns.shape());
    if constexpr (std::is_same_v<space_t<Image>, Host>) {
      return detail::sampled_on_host<Rule, H, W, false>(operation, image, points, rows, columns);
    } else {
      return detail::sampled<Rule, H, W>(operation, image, detail::widened(detail::repeated(rows, points)),
                                         detail::widened(detail::repeated(columns, points)),
                                         detail::element_count(points) > 0);
    }
  }
}

/// Each pixel taken from its own position less `down` along `H` and `right` along `W`, which have some axes of `image`.
template <class H, class W, class Image, class Down, class Right, detail::if_shaped<Image> = 0>
auto dense_image_warp(const Image& image, const Down& down, const Right& right) {
  using Plan = detail::Sampling<Image, H, W, Image, Image>;
  using Rule = detail::FirstError<typename Plan::Rule, detail::Fits<detail::Dense<Down>, shape_t<Image>>,
                                  detail::Fits<detail::Dense<Right>, shape_t<Image>>, detail::Alike<Image, Down, Right>,
                                  shape_t<Image>>;
  const detail::AsOne<Image, Down, Right> one(__func__);
  if constexpr (is_error_v<Rule>) {
    return detail::reject<Rule>(sizeof(detail::Raised<Rule, Image, Down, Right>), __func__, image, down, right);
  } else {
    const char* const operation = "dense_image_warp";
    using Moving =
        detail::mp_append<typename Plan::Parents, detail::mp_list<H, W>, detail::AxesOf<Down>, detail::AxesOf<Right>>;
    const auto points = detail::derive<detail::ToShape<detail::Within<detail::AxesOf<Image>, Moving>>>(
        operation, image.shape(), down.shape(), right.shape());
    if constexpr (std::is_same_v<space_t<Image>, Host>) {
      return detail::sampled_on_host<Rule, H, W, true>(operation, image, points, down, right);
    } else {
      const auto moved = [](const auto& positions, const auto& flow) {
        return axial::cast<detail::kernels::Computed<element_t<Image>>>(axial::lazy(positions)) - detail::widened(flow);
      };
      return detail::sampled<Rule, H, W>(operation, image, moved(axial::iota<H, space_t<Image>>(points), down),
                                         moved(axial::iota<W, space_t<Image>>(points), right), false);
    }
  }
}

}  // namespace axial
