// `grouped_dot` beside the loop that it replaces.
#include <algorithm>
#include <axial/nn.hpp>

#include "compare.hpp"

namespace bench {
namespace {

using namespace axial;

struct Token : Dynamic {};
struct Choice : Dynamic {};
struct Expert : Dynamic {};
struct In : Dynamic {};
struct Out : Dynamic {};

/// Sorts the tokens by expert, and takes one `dot` for each that has any.
template <class X, class W>
auto routing_loop(const X& x, const W& w, const Labels<Expert, Token, Choice>& ids) {
  const std::int64_t width = size<Out>(w);
  std::vector<std::vector<std::int64_t>> slots(static_cast<std::size_t>(size<Expert>(w)));
  for (std::int64_t slot = 0; slot < size<Token>(ids) * size<Choice>(ids); ++slot)
    slots.data()[ids.data()[slot].value].push_back(slot);
  auto y = zeros<element_t<X>>(Shape<Token, Choice, Out>{ids.shape(), w.shape()});
  for (const Index<Expert> expert : indices<Expert>(w)) {
    const std::vector<std::int64_t>& own = slots.data()[expert.value];
    if (own.empty()) continue;
    auto tokens = zeros<Index<Token>>(Shape<Token>{Size<Token>{own.size()}});
    for (std::size_t i = 0; i < own.size(); ++i) tokens.data()[i].value = own[i] / size<Choice>(ids);
    const auto rows = dot<In>(gather(x, tokens), select<Expert>(w, expert.value));
    for (std::int64_t i = 0; i < size<Token>(rows); ++i)
      std::copy_n(rows.data() + i * width, width, y.data() + own.data()[i] * width);
  }
  return y;
}

/// The weights have the axes `Expert, Sides...`.
template <class T, class... Sides>
Case experts_case(const std::string& form, std::int64_t tokens, std::int64_t choices, std::int64_t experts,
                  std::int64_t inputs, std::int64_t outputs) {
  const auto prepare = [=](int /*threads*/) {
    const Shape<Token, Expert, In, Out> sizes{Size<Token>{tokens}, Size<Expert>{experts}, Size<In>{inputs},
                                              Size<Out>{outputs}};
    const auto x = random_uniform<T>(Shape<Token, In>{sizes}, 1, -0.1, 0.1);
    const auto w = std::make_shared<const Tensor<T, Host, Expert, Sides...>>(
        random_uniform<T>(Shape<Expert, Sides...>{sizes}, 2, -1, 1));
    const auto ids = top_k<Expert, Choice>(random_normal(Shape<Token, Expert>{sizes}, 3), choices).indices;
    check("Axial", to_vector(cast<float>(grouped_dot<In>(x, *w, ids))),
          to_vector(cast<float>(routing_loop(x, *w, ids))), sizeof(T) == 2 ? 4e-2 : 1e-4);
    return std::vector{side("Axial", [=] { use(grouped_dot<In>(x, *w, ids)); }),
                       side("routing loop", [=] { use(routing_loop(x, *w, ids)); })};
  };
  return {"grouped_dot " + std::to_string(tokens) + "x" + std::to_string(inputs) + "x" + std::to_string(outputs) +
              ", " + std::to_string(choices) + " of " + std::to_string(experts) + " experts, " + form,
          prepare,
          {{"routing loop", 1}}};
}

}  // namespace

void add_experts(Cases& cases) {
  for (const std::int64_t tokens : {256, 1}) {
    cases.push_back(experts_case<float, In, Out>("float", tokens, 2, 8, 512, 1024));
    cases.push_back(experts_case<BFloat16, Out, In>("BFloat16 transposed", tokens, 4, 64, 512, 256));
  }
}

}  // namespace bench
