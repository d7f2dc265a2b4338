#include "operation_tables.hpp"

const std::vector<Operation<Host, reference::Table>>& host_operations() {
  static const auto operations = all_operations<Host, AsTable>();
  return operations;
}
