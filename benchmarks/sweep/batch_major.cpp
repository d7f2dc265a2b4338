#include "rows.hpp"

sweep::Suite sweep::batch_major(const Sizes& sizes) { return suite_for<Batch, Time, Channel>(sizes); }
