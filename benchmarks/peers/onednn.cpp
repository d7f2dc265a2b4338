// Its threads are those of OpenMP, like Axial's.
#include <dnnl.hpp>

#include "peers.hpp"

namespace bench {
namespace {

using dnnl::memory;

const dnnl::engine& engine() {
  static const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
  return cpu;
}

memory strided(float* data, const memory::dims& sizes, const memory::dims& strides) {
  return {{sizes, memory::data_type::f32, strides}, engine(), data};
}

memory matrix(float* data, std::int64_t rows, std::int64_t columns) {
  return strided(data, {rows, columns}, {columns, 1});
}

Side running(const dnnl::primitive& primitive, const std::unordered_map<int, memory>& arguments) {
  return side("oneDNN", [=, stream = dnnl::stream(engine())] { primitive.execute(stream, arguments); });
}

std::vector<Side> swap(const Swap& job, int /*threads*/) {
  const memory::dims sizes{job.outer, job.first, job.second, job.inner};
  const std::int64_t plane = job.first * job.second * job.inner;
  const memory in = strided(job.in, sizes, {plane, job.second * job.inner, job.inner, 1});
  const memory out = strided(job.out, sizes, {plane, job.inner, job.first * job.inner, 1});
  return {running(dnnl::reorder(in, out), {{DNNL_ARG_FROM, in}, {DNNL_ARG_TO, out}})};
}

std::vector<Side> rows(const Rows& job, int /*threads*/) {
  const memory in = matrix(job.in, job.rows, job.columns);
  const memory out = matrix(job.out, job.rows, job.columns);
  const auto inference = dnnl::prop_kind::forward_inference;
  if (job.kind == Rows::softmax)
    return {running(dnnl::softmax_forward({{inference, in.get_desc(), 1}, engine()}),
                    {{DNNL_ARG_SRC, in}, {DNNL_ARG_DST, out}})};
  if (job.kind == Rows::layer_norm) {
    const auto flags = dnnl::normalization_flags::use_scale | dnnl::normalization_flags::use_shift;
    return {running(dnnl::layer_normalization_forward({{inference, in.get_desc(), 1e-5F, flags}, engine()}),
                    {{DNNL_ARG_SRC, in},
                     {DNNL_ARG_DST, out},
                     {DNNL_ARG_SCALE, strided(job.gain, {job.columns}, {1})},
                     {DNNL_ARG_SHIFT, strided(job.bias, {job.columns}, {1})}})};
  }
  const memory gain = matrix(job.gain, 1, job.columns);
  const memory bias = matrix(job.bias, 1, job.columns);
  dnnl::post_ops then;
  then.append_binary(dnnl::algorithm::binary_add, bias.get_desc());
  then.append_eltwise(1, dnnl::algorithm::eltwise_relu, 0, 0);
  dnnl::primitive_attr attributes;
  attributes.set_post_ops(then);
  return {running(
      dnnl::binary(
          {{dnnl::algorithm::binary_mul, in.get_desc(), gain.get_desc(), out.get_desc()}, attributes, engine()}),
      {{DNNL_ARG_SRC_0, in},
       {DNNL_ARG_SRC_1, gain},
       {DNNL_ARG_DST, out},
       {DNNL_ARG_ATTR_MULTIPLE_POST_OP(0) | DNNL_ARG_SRC_1, bias}})};
}

std::vector<Side> product(const Product& job, int /*threads*/) {
  std::vector<Side> sides{side(
      "oneDNN", [=] { dnnl::sgemm('N', 'N', job.m, job.n, job.k, 1, job.a, job.k, job.b, job.n, 0, job.c, job.n); })};
  if (!job.transposed) return sides;
  sides.push_back(side("oneDNN", [=] {
    dnnl::sgemm('N', 'T', job.m, job.n, job.k, 1, job.a, job.k, job.transposed, job.k, 0, job.c, job.n);
  }));
  // It may also choose the weight's layout itself.
  const memory a = matrix(job.a, job.m, job.k);
  const memory c = matrix(job.c, job.m, job.n);
  memory b = matrix(job.b, job.k, job.n);
  const memory::desc any({job.k, job.n}, memory::data_type::f32, memory::format_tag::any);
  const dnnl::matmul::primitive_desc plan({a.get_desc(), any, c.get_desc()}, engine());
  memory prepared(plan.weights_desc(), engine());
  dnnl::reorder(b, prepared).execute(dnnl::stream(engine()), b, prepared);
  sides.push_back(running(dnnl::matmul(plan), {{DNNL_ARG_SRC, a}, {DNNL_ARG_WEIGHTS, prepared}, {DNNL_ARG_DST, c}}));
  return sides;
}

const bool enlisted = enlist(swap, rows, product);

}  // namespace
}  // namespace bench
