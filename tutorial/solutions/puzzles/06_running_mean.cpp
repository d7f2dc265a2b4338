#include "../../puzzle.hpp"

Data<Batch, Time> running_mean(const Data<Batch, Time>& x) { return cumsum<Time>(x) / cumsum<Time>(ones_like(x)); }
