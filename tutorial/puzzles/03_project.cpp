// A linear layer: for each frame, sum x times the weight over the channels, and add the bias.
//
// The frame [1, 2], the weight [[3, 4]] and the bias [100] give [111].
#include "../puzzle.hpp"  // It declares the axes.

Data<Batch, Time, Out> project(const Data<Batch, Time, Channel>& x, const Data<Out, Channel>& weight,
                               const Data<Out>& bias) {
  not_written(x, weight, bias);  // Replace this line.
}
