// The elements of a tensor as text.
#include <axial/tensor/print.hpp>
#include <locale>
#include <sstream>

namespace axial::detail {
namespace {

// A tensor with more elements shows only the ends of each long axis.
constexpr std::int64_t most_elements = 1000;
constexpr std::int64_t ends = 3;

class Printer {
 public:
  Printer(const Dims& dims, const void* data, kernels::Type type, int precision)
      : dims_(dims), data_(data), type_(type) {
    out_.imbue(std::locale::classic());
    out_.precision(precision);
    for (int axis = 0; axis < dims.rank(); ++axis) volume_ *= dims.size(axis) > 0 ? dims.size(axis) : 1;
  }

  std::string text() {
    print(0, 0);
    return out_.str();
  }

 private:
  void print(int axis, std::int64_t offset) {
    if (axis == dims_.rank()) return print_element(offset);
    const std::int64_t size = dims_.size(axis);
    const std::string separator =
        axis + 1 == dims_.rank() ? ", " : ",\n" + std::string(static_cast<std::size_t>(axis) + 1, ' ');
    out_ << '[';
    for (std::int64_t i = 0; i < size; ++i) {
      if (i > 0) out_ << separator;
      if (volume_ > most_elements && size > 2 * ends && i == ends) {
        out_ << "..." << separator;
        i = size - ends;
      }
      print(axis + 1, offset * size + i);
    }
    out_ << ']';
  }

  void print_element(std::int64_t offset) {
    const void* element = static_cast<const std::byte*>(data_) + offset * kernels::size_of(type_);
    double real = 0;
    std::int64_t integer = 0;
    if (kernels::is_float(type_)) {
      kernels::cpu::convert(&real, kernels::Type::f64, element, type_, 1);
      out_ << real;
    } else {
      kernels::cpu::convert(&integer, kernels::Type::i64, element, type_, 1);
      if (type_ == kernels::Type::boolean)
        out_ << (integer != 0 ? "true" : "false");
      else
        out_ << integer;
    }
  }

  Dims dims_;
  const void* data_;
  kernels::Type type_;
  std::int64_t volume_ = 1;
  std::ostringstream out_;
};

}  // namespace

std::string describe_elements(const Dims& dims, const void* data, kernels::Type type, int precision) {
  return Printer(dims, data, type, precision).text();
}

}  // namespace axial::detail
