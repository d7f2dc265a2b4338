#include "../../puzzle.hpp"

Data<Row, Column> outer(const Data<Row>& a, const Data<Column>& b) {
  return copy_compatible_to(a, get_common_data(a, b), unbroadcast) * b;
}
