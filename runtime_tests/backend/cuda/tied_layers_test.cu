#include <axial/reflect.hpp>

#include "support/cuda/compare.cuh"
#include "support/temporary_file.hpp"

TEST_SUITE_BEGIN("tied layers");

namespace {

template <class Space>
struct TiedLayers {
  BOOST_HANA_DEFINE_STRUCT(TiedLayers, (nn::QuantizedLinearWithoutBias<Column, Row, Space>, words),
                           (nn::QuantizedLinear<Column, Row, Space>, logits),
                           (nn::Linear<Column, Row, float, Space>, plain));
};

template <class Layer>
detail::SharedWeight weight_of(const Layer& layer) {
  return detail::LinearParts<Layer>::packed(layer);
}

}  // namespace

TEST_CASE("layers keep their formats and ties on the GPU, whether loaded or moved") {
  const TemporaryFile file("");
  const auto weight = sample<BFloat16>(grid(3, 32), 1);
  save_safetensors(file.path(), {{"weight", weight}, {"bias", line({1, 2, 3})}});
  const Naming naming{[](const std::string& path) { return path.substr(path.find('.') + 1); }};
  const auto on_host = load_parameters<TiedLayers<Host>>(file.path(), naming, nn::WeightFormat::q4_0);
  const auto x = zeros<float, Cuda>(Shape<Column>{Size<Column>{32}});
  for (const auto& model :
       {to<Cuda>(on_host), load_parameters<TiedLayers<Cuda>>(file.path(), naming, nn::WeightFormat::q4_0)}) {
    CHECK((weight_of(model.words).weight == weight_of(model.logits).weight));
    CHECK(to_vector(model.words(x)) == Floats{0, 0, 0});
    CHECK(to_vector(model.logits(x)) == Floats{1, 2, 3});
    const auto back = to<Host>(model);
    CHECK(back.logits.blocks() == on_host.logits.blocks());
    CHECK(to_vector(back.logits.bias()) == Floats{1, 2, 3});
    CHECK(weight_of(back.plain).format == nn::WeightFormat::bf16);
    CHECK(to_vector(back.plain.weight()) == to_vector(cast<float>(weight)));
  }
}

TEST_SUITE_END();
