#include "rows.hpp"

sweep::Suite sweep::channels_first(const Sizes& sizes) { return suite_for<Batch, Channel, Time>(sizes); }
