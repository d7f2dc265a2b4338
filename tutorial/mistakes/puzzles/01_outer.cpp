// Renaming says that the two axes are one, so it pairs each entry with only one other.
#include "../../puzzle.hpp"

Data<Row, Column> outer(const Data<Row>& a, const Data<Column>& b) {
  return copy_compatible_to(a * rename<Column, Row>(b), get_common_data(a, b), unbroadcast);
}
