#include "../../puzzle.hpp"

Data<Row, Column> centre(const Data<Row, Column>& x) { return x - mean<Row>(x); }
