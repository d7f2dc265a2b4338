// Operations on one long list of scalars, which the sweep's batches do not have, beside plain loops.
#include <axial/axial.hpp>
#include <unordered_map>

#include "compare.hpp"

namespace bench {
namespace {

using namespace axial;

struct Item : Dynamic {};
struct Bin : Dynamic {};

constexpr std::int64_t item_count = 4'000'000;

Data<Item> uniform_items(std::uint64_t seed) { return random_uniform(Shape<Item>{Size<Item>{item_count}}, seed); }

Tensor<std::int64_t, Host, Item> items_below(std::int64_t limit) {
  return cast<std::int64_t>(cast<double>(uniform_items(1)) * limit);
}

template <class Values>
std::vector<float> as_floats(const Values& values) {
  return {values.begin(), values.end()};
}

/// `ours()` gives a tensor, and `plain()` a vector.
template <class Ours, class Plain>
std::vector<Side> beside_plain_loop(Ours ours, Plain plain) {
  check("Axial", to_vector(cast<float>(ours())), as_floats(plain()), 1e-3);
  return {side("Axial", [=] { use(ours()); }), side("loop", [=] { use(plain()); })};
}

/// `make_table()` gives something that holds 0 for each value at first.
template <class MakeTable>
std::vector<Side> unique_sides(std::int64_t limit, MakeTable make_table) {
  const auto x = items_below(limit);
  const auto plain = [=] {
    auto numbers = make_table();
    std::vector<std::int64_t> values;
    std::vector<std::int64_t> inverse(item_count);
    for (std::int64_t i = 0; i < item_count; ++i) {
      std::int64_t& number = numbers[x.data()[i]];
      if (number == 0) {
        values.push_back(x.data()[i]);
        number = static_cast<std::int64_t>(values.size());
      }
      inverse[i] = number - 1;
    }
    return inverse;
  };
  return beside_plain_loop([=] { return unique<Item>(x).inverse; }, plain);
}

std::vector<Side> mask_sides(int /*threads*/) {
  const auto x = uniform_items(1);
  const auto mask = uniform_items(2) < 0.5;
  const auto plain = [=] {
    std::vector<float> kept(item_count);
    std::size_t count = 0;
    for (std::int64_t i = 0; i < item_count; ++i) {
      kept[count] = x.data()[i];
      count += mask.data()[i] ? 1 : 0;
    }
    kept.resize(count);
    return kept;
  };
  return beside_plain_loop([=] { return boolean_mask<Item>(x, mask); }, plain);
}

std::vector<Side> scatter_sides(int /*threads*/) {
  constexpr std::int64_t bins = 50'000;
  const auto x = uniform_items(2);
  const auto ids = cast<Index<Bin>>(items_below(bins));
  const auto plain = [=] {
    std::vector<float> sums(bins);
    for (std::int64_t i = 0; i < item_count; ++i) sums[ids.data()[i].value] += x.data()[i];
    return sums;
  };
  return beside_plain_loop([=] { return scatter_add(Shape<Bin>{Size<Bin>{bins}}, ids, x); }, plain);
}

}  // namespace

void add_lists(Cases& cases) {
  const auto add = [&](const std::string& name, auto prepare) {
    cases.push_back({name, prepare, {{"loop", 1.0 / 3}}});
  };
  for (const std::int64_t limit : {100, 1'000'000}) {
    add("unique of 4M integers below " + std::to_string(limit),
        [=](int) { return unique_sides(limit, [=] { return std::vector<std::int64_t>(limit); }); });
  }
  add("unique of 4M integers below 2^40", [](int) {
    return unique_sides(std::int64_t{1} << 40,
                        [] { return std::unordered_map<std::int64_t, std::int64_t>(item_count); });
  });
  add("boolean_mask of 4M floats", mask_sides);
  add("scatter_add of 4M floats", scatter_sides);
}

}  // namespace bench
