#include "rows.hpp"

sweep::Suite sweep::time_major(const Sizes& sizes) { return suite_for<Time, Batch, Channel>(sizes); }
