// A reduction names the axis that vanishes, so this is the mean of each row.
#include "../../puzzle.hpp"

Data<Row, Column> centre(const Data<Row, Column>& x) { return x - mean<Column>(x); }
