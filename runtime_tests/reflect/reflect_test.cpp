#include <axial/reflect.hpp>

#include "mirror.hpp"
#include "support/reference.hpp"
#include "support/temporary_file.hpp"

TEST_SUITE_BEGIN("reflect");

namespace {

namespace hana = boost::hana;

template <class Space>
struct Stage {
  BOOST_HANA_DEFINE_STRUCT(Stage, (nn::Linear<Depth, Depth, float, Space>, mix), (Tensor<float, Space, Depth>, gain));
};

template <class Space>
struct Net {
  BOOST_HANA_DEFINE_STRUCT(Net, (Tensor<float, Space, Vocab, Depth>, words), (std::vector<Stage<Space>>, stages),
                           (std::array<Tensor<int, Space, Heads>, 2>, counts),
                           (nn::LinearWithoutBias<Depth, Heads, float, Space>, head), (double, dropout));
};

Net<Host> random_net(std::uint64_t seed) {
  Net<Host> net{};
  net.stages.resize(2);
  randomize_parameters(net, seed, 1, Shape<Vocab>{Size<Vocab>{1000}});
  return net;
}

template <class Model>
std::map<std::string, Floats> values_of(const Model& model) {
  std::map<std::string, Floats> values;
  for_each_parameter(model, [&](const std::string& path, const auto& x) { values[path] = to_vector(cast<float>(x)); });
  return values;
}

}  // namespace

TEST_CASE("a model lists its parameters by path") {
  CHECK(parameter_count(random_net(1)) == 3040);
  CHECK(parameter_table(random_net(1)) ==
        "parameter            shape                           count\n"
        "words                float[Vocab=1000, Depth:3]      3,000\n"
        "stages.0.mix.weight  float[Depth:3, Prime<Depth>:3]      9\n"
        "stages.0.mix.bias    float[Depth:3]                      3\n"
        "stages.0.gain        float[Depth:3]                      3\n"
        "stages.1.mix.weight  float[Depth:3, Prime<Depth>:3]      9\n"
        "stages.1.mix.bias    float[Depth:3]                      3\n"
        "stages.1.gain        float[Depth:3]                      3\n"
        "counts.0             int32_t[Heads:2]                    2\n"
        "counts.1             int32_t[Heads:2]                    2\n"
        "head.weight          float[Heads:2, Depth:3]             6\n"
        "total                                                3,040\n");
}

TEST_CASE("a layer gives back the weight that it has packed") {
  for (const auto& weight :
       {random_normal(grid(37, 21), 1), cast<float>(cast<Half>(random_normal(grid(530, 700), 2)))}) {
    const auto bias = sum<Column>(weight);
    const nn::Linear<Column, Row> layer(transpose<Column, Row>(weight), bias);
    CHECK((to_vector(layer.weight()) == to_vector(weight)));
    CHECK((to_vector(layer.bias()) == to_vector(bias)));
  }
}

TEST_CASE("a saved model loads, under its own names or others") {
  const TemporaryFile file("");
  const Net<Host> net = random_net(1);
  save_parameters(file.path(), net);
  CHECK((values_of(load_parameters<Net<Host>>(SafeTensors(file.path()))) == values_of(net)));

  const Naming naming{replacing({{"stages", "encoder.layer"}, {"mix", "dense"}, {"word", "not a whole part"}})};
  save_parameters(file.path(), net, naming);
  const SafeTensors saved(file.path());
  CHECK(to_vector(saved.load<Data<Depth, Prime<Depth>>>("encoder.layer.1.dense.weight")) ==
        to_vector(net.stages[1].mix.weight()));
  Net<Host> other = random_net(2);
  other.dropout = 0.5;
  load_parameters(other, saved, naming);
  CHECK((values_of(other) == values_of(net)));
  CHECK(other.dropout == 0.5);
}

TEST_CASE("a load reports all faults together, and changes nothing") {
  const TemporaryFile file("");
  Net<Host> net = random_net(1);
  net.stages.resize(1);
  const auto before = values_of(net);
  const auto three = ones(Shape<Depth>{});
  const auto two = ones<int>(Shape<Heads>{});
  save_safetensors(file.path(), {{"words", ones(grid(5, 4))},
                                 {"stages.0.mix.weight", ones(grid(3, 3))},
                                 {"stages.0.gain", three},
                                 {"counts.0", two},
                                 {"counts.1", cast<float>(two)},
                                 {"extra", three},
                                 {"pooler.bias", three}});
  CHECK(message_of<FormatError>([&] {
          load_parameters(net, SafeTensors(file.path()), {nullptr, {"pooler."}});
        }) == file.path() +
                  ": the file does not fit the model:\n"
                  "  missing \"stages.0.mix.bias\"\n"
                  "  missing \"head.weight\"\n"
                  "  unexpected \"extra\"\n"
                  "  misshapen tensor \"words\": its shape is [5, 4], but Depth has size 3, not 4\n"
                  "  mistyped tensor \"counts.1\": its type F32 does not convert to int32_t; load it as floats, and "
                  "cast<T>() it");
  CHECK((values_of(net) == before));

  // This fault shows only once the first tensor has been read.
  save_safetensors(file.path(), {{"0", two}, {"1", full<std::int64_t>(Shape<Heads>{}, 1LL << 40)}});
  CHECK_THROWS_WITH_AS(load_parameters(net.counts, SafeTensors(file.path())), doctest::Contains("does not fit int32_t"),
                       FormatError);
  CHECK((values_of(net) == before));
}

TEST_CASE("a model moves to another space") {
  Net<Host> net = random_net(1);
  net.dropout = 0.25;
  const Net<Mirror> moved = to<Mirror>(net);
  CHECK((values_of(to<Host>(moved)) == values_of(net)));
  CHECK(moved.dropout == 0.25);
}

TEST_CASE("a shape is a map from axis to size") {
  const Shape<Batch, Depth, Time> shape{batch_of({4, 1})};
  static_assert(decltype(hana::at_key(shape, hana::type_c<Depth>))::value == 3);
  static_assert(!decltype(hana::contains(shape, hana::type_c<Row>))::value);
  static_assert(decltype(hana::keys(shape) == hana::tuple_t<Batch, Depth, Time>)::value);
  CHECK(hana::at_key(shape, hana::type_c<Time>) == 4);
  CHECK(hana::to_map(shape)[hana::type_c<Batch>] == 2);
  Ints sizes;
  hana::for_each(shape, [&](auto axis) { sizes.push_back(hana::second(axis)); });
  CHECK(sizes == Ints{2, 3, 4});
}

TEST_SUITE_END();
