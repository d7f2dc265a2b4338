// ResNet-50 from pixels to logits. Axial gets the same images as its peers, with their channels first.
#include "models/resnet.hpp"

#include "python.hpp"

namespace bench {
namespace {

Case resnet_case(const std::string& folder, std::int64_t batch) {
  const auto prepare = [=](int threads) {
    using namespace resnet;
    const auto model = std::make_shared<ResNet50>(SafeTensors(folder + "/model.safetensors"));
    const Shape<Batch, Channel, Height, Width> shape{Size<Batch>{batch}, Size<Channel>{3}, Size<Height>{224},
                                                     Size<Width>{224}};
    // peers/resnet.py makes the same pattern.
    auto pixels = zeros(shape);
    for (std::int64_t i = 0; i < batch * 3 * 224 * 224; ++i)
      pixels.data()[i] = static_cast<float>(i * i / 4099 % 256) / 64 - 2;
    const auto classify = [=] { return (*model)(copy_move_axis<Channel, 3>(pixels)); };
    std::vector sides{side("Axial", [=] { use(classify()); })};
    add_python_sides(sides, threads, "resnet\t" + folder + '\t' + std::to_string(batch), to_vector(classify()), 1e-3);
    return sides;
  };
  return {"ResNet-50, batch of " + std::to_string(batch), prepare, {{"ONNX Runtime", 1}}, 1.8};
}

}  // namespace

void add_resnet(Cases& cases, const std::string& models) {
  for (const int batch : {1, 16}) cases.push_back(resnet_case(models + "/resnet-50", batch));
}

}  // namespace bench
