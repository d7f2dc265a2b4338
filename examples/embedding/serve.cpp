// Saves a model and a ragged batch into the folder that the argument names, loads them, and serves from eight threads.
#include <axial/reflect.hpp>
#include <future>
#include <iostream>

using namespace axial;

struct Word : Dynamic {};
struct Hidden : Static<64>, FeatureRole {};
struct Topic : Static<4> {};

template <class Space>
struct Classifier {
  BOOST_HANA_DEFINE_STRUCT(Classifier,  //
                           (Tensor<float, Space, Word, Hidden>, words),
                           (std::vector<nn::Linear<Hidden, Hidden, float, Space>>, layers),
                           (nn::Linear<Hidden, Topic, float, Space>, output));

  auto operator()(const Tensor<Index<Word>, Space, Batch, Time>& ids) const {
    auto x = gather(words, ids);
    for (const auto& layer : layers) x = layer(x, nn::Activation::gelu);
    return softmax<Topic>(output(mean<Time>(x)));
  }
};

int main(int argc, char** argv) try {
  const std::string folder = argc > 1 ? argv[1] : ".";

  Classifier<Host> trained;
  trained.layers.resize(2);
  randomize_parameters(trained, /*seed=*/1, /*deviation=*/0.2, Shape<Word>{Size<Word>{1000}});
  save_parameters(folder + "/classifier.safetensors", trained);

  const auto model = load_parameters<Classifier<Host>>(SafeTensors(folder + "/classifier.safetensors"));
  std::cout << parameter_table(model);

  const auto sent =
      from_values<Index<Word>>(Shape<Batch, Time>{Size<Batch>{2}, Lengths<Time>{3, 1}}, {7, 8, 9, 4, 0, 0});
  save_safetensors(folder + "/request.safetensors", {{"ids", sent}});
  const auto ids = SafeTensors(folder + "/request.safetensors").load<Labels<Word, Batch, Time>>("ids");

  boost::hana::for_each(ids.shape(), [](auto axis) { std::cout << boost::hana::second(axis) << ' '; });
  static_assert(decltype(boost::hana::at_key(model.words.shape(), boost::hana::type_c<Hidden>))::value == 64);
  std::cout << ids.shape() << '\n';

  const auto answer = [&] {
    const ThreadLimit limit(1);
    return model(ids);
  };
  std::future<Data<Batch, Topic>> answers[8];
  for (auto& pending : answers) pending = std::async(std::launch::async, answer);

  int same = 0;
  for (auto& pending : answers) same += to_vector(pending.get()) == to_vector(trained(sent)) ? 1 : 0;
  std::cout << same << " of 8 answers are those of the saved model\n";
} catch (const Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
