// `MDSPAN_NAMESPACE` is that of the mdspan under test.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <axial/core.hpp>
#include <axial/mdspan.hpp>

using namespace axial;
namespace md = MDSPAN_NAMESPACE;

namespace {

struct Row : Dynamic {};
struct Rgb : Static<3> {};

using Floats = std::vector<float>;
using Pixels = md::extents<std::int64_t, md::dynamic_extent, 3>;
using Free = md::dextents<int, 2>;

Data<Row, Rgb> two_pixels() { return from_values(Shape<Row, Rgb>{Size<Row>{2}}, {1, 2, 3, 4, 5, 6}); }

/// The elements of a matrix, as the mdspan itself finds them.
template <class M>
Floats read(const M& m) {
  Floats values;
  for (typename M::index_type i = 0; i < m.extent(0); ++i) {
    for (typename M::index_type j = 0; j < m.extent(1); ++j) values.push_back(m[md::array<decltype(i), 2>{i, j}]);
  }
  return values;
}

template <class X>
using MdspanOf = decltype(to_mdspan(std::declval<X>()));

static_assert(AXIAL_HAS_MDSPAN);
static_assert(std::is_same_v<MdspanOf<Data<Row, Rgb>&>, md::mdspan<float, Pixels>>);
static_assert(std::is_same_v<MdspanOf<const Data<Row, Rgb>&>, md::mdspan<const float, Pixels>>);
static_assert(
    std::is_same_v<MdspanOf<const View<float, Host, Row, Rgb>&>, md::mdspan<float, Pixels, md::layout_stride>>);
static_assert(std::is_same_v<MdspanOf<View<const Half, Host, Row, Rgb>>::element_type, const Half>);
static_assert(MdspanOf<Tensor<float, Cuda, Row, Rgb>&>::static_extent(1) == 3);

}  // namespace

TEST_CASE("the docs' conversions") {
  Data<Row, Rgb> pixels = two_pixels();
  auto m = to_mdspan(pixels);  // mdspan<float, extents<int64_t, dynamic_extent, 3>>
  static_assert(decltype(m)::static_extent(1) == 3);
  View<float, Host, Row, Rgb> again = from_mdspan<Row, Rgb>(m);
  again *= 2;  // writes into pixels

  CHECK(read(m) == Floats{2, 4, 6, 8, 10, 12});
  CHECK(to_vector(pixels) == Floats{2, 4, 6, 8, 10, 12});
}

TEST_CASE("an mdspan of a view has its strides") {
  const auto x = two_pixels();
  CHECK(read(to_mdspan(transpose<Rgb, Row>(x))) == Floats{1, 4, 2, 5, 3, 6});
  CHECK(read(to_mdspan(slice<Rgb, 1, 3>(x))) == Floats{2, 3, 5, 6});
  CHECK(read(to_mdspan(wrap(x.data(), Shape<Row, Rgb>{Size<Row>{1}}, {0, 2}))) == Floats{1, 3, 5});
  CHECK(to_mdspan(slice<Row>(x, 0, 0)).extent(0) == 0);
  const auto one = select<Row>(select<Rgb>(x, 2), 1);
  CHECK(item(from_mdspan<>(to_mdspan(one))) == 6);
}

TEST_CASE("an mdspan of a given type is checked against the sizes and the strides") {
  auto x = two_pixels();
  using Columns = md::mdspan<const float, Free, md::layout_left>;
  CHECK(read(to_mdspan<Columns>(transpose<Rgb, Row>(x))) == Floats{1, 4, 2, 5, 3, 6});
  CHECK(read(to_mdspan<Columns>(slice<Row>(x, 1, 2))) == Floats{4, 5, 6});
  CHECK(read(to_mdspan<md::mdspan<float, md::extents<unsigned, 2, 3>>>(x)) == Floats{1, 2, 3, 4, 5, 6});
  CHECK_THROWS_WITH_AS(to_mdspan<Columns>(x), doctest::Contains("needs the stride 1 along Row, but it is 3"), Error);
  using Five = md::mdspan<float, md::extents<int, 5, 3>>;
  CHECK_THROWS_WITH_AS(to_mdspan<Five>(x), "to_mdspan: the sizes of Row differ: 5 and 2", ShapeError);
  using Tiny = md::mdspan<const float, md::dextents<std::int8_t, 2>>;
  const auto many = zeros(Shape<Row, Rgb>{Size<Row>{50}});
  CHECK_THROWS_WITH_AS(to_mdspan<Tiny>(many), "to_mdspan: its index type ends at 127, but must hold 150", ShapeError);
#if defined(__cpp_lib_aligned_accessor) || (!defined(__cpp_lib_mdspan) && CCCL_VERSION >= 3000000)
  using Aligned = md::mdspan<float, Free, md::layout_right, md::aligned_accessor<float, 16>>;
  CHECK(to_vector(from_mdspan<Row, Rgb>(to_mdspan<Aligned>(x))) == Floats{1, 2, 3, 4, 5, 6});
  CHECK_THROWS_WITH_AS(to_mdspan<Aligned>(slice<Row>(x, 1, 2)), doctest::Contains("not aligned to 16 bytes"), Error);
#endif
}

TEST_CASE("what no mdspan can show throws") {
  auto x = two_pixels();
  CHECK_THROWS_WITH_AS(to_mdspan(wrap(x.data(), x.shape(), {0, 1})), doctest::Contains("stride of Row is 0"), Error);
  CHECK_THROWS_WITH_AS(to_mdspan(wrap(x.data(), x.shape(), {2, 1})), doctest::Contains("stride of Row is 2"), Error);
  CHECK_THROWS_WITH_AS(to_mdspan(wrap(x.data() + 3, x.shape(), {-3, 1})), doctest::Contains("is -3"), Error);
  CHECK_THROWS_WITH_AS(to_mdspan(transpose<Rgb, Row>(two_pixels())), doctest::Contains("temporary"), Error);
  // This merge copies, and only its view holds the copy.
  CHECK_THROWS_WITH_AS(to_mdspan(merge<Rgb, Row>(transpose<Rgb, Row>(x))), doctest::Contains("temporary"), Error);
}

TEST_CASE("a view of an mdspan has its layout and its constness") {
  const float values[] = {1, 2, 3, 4, 5, 6};
  const auto columns = from_mdspan<Row, Rgb>(md::mdspan<const float, Free, md::layout_left>(values, 2, 3));
  static_assert(std::is_same_v<decltype(columns), const View<const float, Host, Row, Rgb>>);
  CHECK(to_vector(columns) == Floats{1, 3, 5, 2, 4, 6});
  const md::layout_stride::mapping<Free> corners(Free(2, 2), md::array<int, 2>{1, 4});
  CHECK(to_vector(from_mdspan<Row, Batch>(md::mdspan<const float, Free, md::layout_stride>(values, corners))) ==
        Floats{1, 5, 2, 6});
  CHECK(to_vector(from_mdspan<Row, Rgb>(md::mdspan<const float, Free>(nullptr, 0, 3))).empty());
  const md::mdspan<const float, Free> narrow(values, 3, 2);
  CHECK_THROWS_WITH_AS((from_mdspan<Row, Rgb>(narrow)), doctest::Contains("from_mdspan: Rgb"), ShapeError);
  static_assert(std::is_same_v<decltype(from_mdspan<Cuda, Row, Batch>(narrow)), View<const float, Cuda, Row, Batch>>);
}

TEST_CASE("lengths go beside an mdspan") {
  const auto x =
      from_values(Shape<Batch, Time>{Size<Batch>{2}, Size<Time>{3}, Lengths<Time>{2, 1}}, {1, 2, 7, 3, 8, 9});
  const auto padded = to_mdspan(x, including_padding);
  CHECK(read(padded) == Floats{1, 2, 7, 3, 8, 9});
  CHECK(to_vector(sum<Time>(from_mdspan<Batch, Time>(padded))) == Floats{10, 20});
  CHECK(to_vector(sum<Time>(from_mdspan<Batch, Time>(padded, Lengths<Time>{0, 2}))) == Floats{0, 11});
  CHECK(from_mdspan<Batch, Time>(padded, x.shape()).shape() == x.shape());
  CHECK_THROWS_AS((from_mdspan<Batch, Time>(padded, Lengths<Time>{4, 1})), ShapeError);

  CHECK(to_mdspan(select<Batch>(x, 1)).extent(0) == 1);
  // One length, below the padded size.
  const auto single = from_values(Shape<Rgb, Time>{Size<Time>{2}, Lengths<Time>{1}}, {1, 7, 2, 8, 3, 9});
  CHECK(read(to_mdspan(single)) == Floats{1, 2, 3});
}

#if __has_include(<cuda/__mdspan/host_device_accessor.h>)
TEST_CASE("the accessors of CCCL tell the space") {
  using OnDevice = MdspanOf<Tensor<float, Cuda, Row, Rgb>&>;
  static_assert(cuda::is_device_accessor_v<OnDevice::accessor_type>);
  static_assert(std::is_convertible_v<OnDevice, cuda::std::mdspan<float, OnDevice::extents_type>>);
  static_assert(std::is_same_v<space_t<decltype(from_mdspan<Row, Rgb>(std::declval<OnDevice>()))>, Cuda>);
  auto x = two_pixels();
  const auto on_host = to_mdspan<cuda::host_mdspan<float, cuda::std::dextents<int, 2>>>(x);
  CHECK(to_vector(from_mdspan<Row, Rgb>(on_host)) == Floats{1, 2, 3, 4, 5, 6});
}
#endif
