// A block of VGG, written once, on images with their channels first and last.
#include <axial/axial.hpp>
#include <iostream>

using namespace axial;

struct Height : Dynamic {};
struct Width : Dynamic {};
struct Color : Static<3>, FeatureRole {};
struct Maps : Static<64>, FeatureRole {};
struct Down : Static<3> {};
struct Across : Static<3> {};

/// A 3x3 convolution over the channels `In`. It keeps the size of the image, and the names of its axes.
template <class In, class X, class Weight>
auto layer(const X& x, const Weight& weight, const Data<Maps>& bias) {
  return relu(conv<In, SlidingSame<Height, Down>, SlidingSame<Width, Across>>(x, weight, bias));
}

struct Block {
  Data<Maps, Color, Down, Across> first = random_normal(Shape<Maps, Color, Down, Across>{}, 1) / 5;
  Data<Maps, Prime<Maps>, Down, Across> second = random_normal(Shape<Maps, Prime<Maps>, Down, Across>{}, 2) / 24;
  Data<Maps> first_bias, second_bias;

  template <class Images>
  auto operator()(const Images& x) const {
    return max_pool<Windowed<Height, 2, 2>, Windowed<Width, 2, 2>>(
        layer<Maps>(layer<Color>(x, first, first_bias), second, second_bias));
  }
};

int main() try {
  const Block block;
  const auto images =
      random_normal(Shape<Batch, Color, Height, Width>{Size<Batch>{2}, Size<Height>{32}, Size<Width>{48}}, 3);
  const auto channels_first = block(images);
  const auto channels_last = block(images.copy_with_feature_last());
  std::cout << channels_first.shape() << '\n' << channels_last.shape() << '\n';
  std::cout << (item(max<AllAxes>(abs(channels_first - channels_last))) < 1e-5 ? "They agree.\n" : "They differ.\n");
} catch (const Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
