// The code of docs/shards.md.
#include "ranks.hpp"

namespace manual {

struct Inner : Dynamic, FeatureRole {};

template <class Space>
struct FeedForward {
  using Part = dist::Shard<Inner, Ranks>;
  BOOST_HANA_DEFINE_STRUCT(FeedForward, (nn::Linear<Hidden, Part, float, Space>, up),
                           (nn::Linear<Part, Hidden, float, Space>, down));

  template <class X>
  auto operator()(const dist::Mesh<Ranks>& mesh, const X& x) const {
    return dist::linear(mesh, down, up(x, nn::Activation::gelu));
  }
};

TEST_CASE("the manual's ranks bring their own batches") {
  const dist::Mesh<Ranks> mesh(world());
  const auto read_batch = [](int rank) { return full(batch_of({rank + 1}), 2); };

  Data<Batch, Time> read = read_batch(mesh.rank());
  Data<dist::Shard<Batch, Ranks>, Time> own = as_shard<Batch>(mesh, std::move(read));

  CHECK(item(dist::sum<AllAxes>(mesh, own)) == mesh.size() * (mesh.size() + 1));
}

TEST_CASE("the manual's mesh of two axes") {
  const dist::World& world = ::world();
  if (world.size() % 2 != 0) return;
  const auto x = ones(Shape<Batch, Hidden>{Size<Batch>{3}});

  dist::Mesh<Replicas, Pieces> mesh(world, Size<Pieces>{2});
  auto block = shard<Hidden, Pieces>(mesh, shard<Batch, Replicas>(mesh, x));
  Data<dist::Shard<Batch, Replicas>> sums = dist::sum<Hidden>(mesh, block);  // only along Pieces

  CHECK(to_vector(all_gather<Batch>(mesh, sums)) == Floats{6, 6, 6});
}

TEST_CASE("the manual's split block learns") {
  const dist::Mesh<Ranks> mesh(world());
  using Model = FeedForward<Host>;
  const auto weight = shard<Inner>(mesh, random_normal(Shape<Hidden, Inner>{Size<Inner>{5}}, 1));
  Model model{nn::Linear<Hidden, Model::Part>(weight), nn::Linear<Model::Part, Hidden>(weight)};
  optim::AdamW<Model> optimizer(model);
  const auto x = random_normal(Shape<Row, Hidden>{rows(3)}, 2);

  const auto loss = [&](const auto& block, const auto& y) { return mse(block(mesh, y), y); };
  auto [value, share] = value_and_grad(loss, model, x);
  optimizer.step(model, all_reduce(mesh, std::move(share)));

  CHECK(item(loss(model, x)) < item(value));
}

}  // namespace manual
