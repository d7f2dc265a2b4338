#include <algorithm>
#include <axial/backend/host/convert_weights.hpp>
#include <axial/backend/host/kernels.hpp>
#include <axial/backend/host/weight_rows.hpp>
#include <axial/backend/space.hpp>
#include <iterator>
#include <vector>

namespace axial::detail {

void check_conversion(const char* operation, kernels::WeightFormat from, kernels::WeightFormat to,
                      std::int64_t inputs) {
  for (const kernels::WeightFormat format : {from, to}) {
    if (static_cast<std::size_t>(format) >= std::size(kernels::weight_formats))
      fail<Error>(operation, {"no weight format has the number ", static_cast<std::int64_t>(format)});
  }
  if (from != to && !kernels::info_of(to).is_writable) {
    fail<Error>(operation, {"cannot quantise to ", kernels::name_of(to),
                            ", which only comes ready from a file; use q8_0 or q4_0"});
  }
  for (const kernels::WeightFormat format : {from, to}) {
    const std::int64_t block = kernels::info_of(format).block_values;
    if (inputs % block != 0) {
      fail<ShapeError>(operation, {"the weight has ", inputs, " inputs, which is no multiple of the ", block,
                                   " values in a block of ", kernels::name_of(format)});
    }
  }
}

std::int64_t checked_row_bytes(const char* operation, kernels::WeightFormat format, std::int64_t outputs,
                               std::int64_t inputs, std::size_t bytes) {
  check_conversion(operation, format, format, inputs);
  const kernels::WeightFormatInfo& info = kernels::info_of(format);
  const std::size_t row =
      checked_bytes(operation, inputs / info.block_values, static_cast<std::size_t>(info.block_bytes));
  const std::size_t needed = row == 0 ? 0 : checked_bytes(operation, outputs, row);
  if (bytes != needed) {
    fail<ShapeError>(operation, {"a weight of ", outputs, " outputs and ", inputs, " inputs takes ",
                                 static_cast<std::int64_t>(needed), " bytes in ", info.name, ", but got ",
                                 static_cast<std::int64_t>(bytes)});
  }
  return static_cast<std::int64_t>(row);
}

void read_rows_as(const char* operation, const kernels::WeightRows& rows, kernels::WeightFormat format,
                  std::int64_t first, std::int64_t count, void* out) {
  if (count == 0 || rows.inputs == 0) return;
  if (format == rows.format) return rows.read(rows.context, first, count, out);
  const std::int64_t step = std::min(count, rows.slab_rows());
  std::vector<std::uint8_t> slab(static_cast<std::size_t>(step * rows.row_bytes()));
  for (std::int64_t done = 0; done < count; done += step) {
    const std::int64_t part = std::min(step, count - done);
    rows.read(rows.context, first + done, part, slab.data());
    void* const to = static_cast<std::uint8_t*>(out) + done * kernels::bytes_of(format, rows.inputs);
    const std::int64_t bad = kernels::cpu::convert_weights(to, format, slab.data(), rows.format, part * rows.inputs);
    if (bad < 0) continue;
    fail<Error>(operation, {"the weight of output ", first + done + bad / rows.inputs, " and input ", bad % rows.inputs,
                            " is not finite, or too large for ", kernels::name_of(format)});
  }
}

void copy_rows(const kernels::Operand& weight, std::int64_t inputs, std::int64_t first, std::int64_t count, void* out) {
  std::vector<double> doubles(weight.type == kernels::Type::f64 ? static_cast<std::size_t>(inputs * count) : 0);
  kernels::Copy copy{};
  copy.domain.rank = 2;
  copy.domain.axes[0].size = inputs;
  copy.domain.axes[1].size = count;
  copy.out = {doubles.empty() ? out : doubles.data(), weight.type, {1, inputs}};
  copy.in = weight;
  copy.in.data = static_cast<std::byte*>(weight.data) + first * weight.strides[1] * kernels::size_of(weight.type);
  kernels::cpu::run(copy);
  if (!doubles.empty()) kernels::cpu::convert(out, kernels::Type::f32, doubles.data(), weight.type, inputs * count);
}

}  // namespace axial::detail
