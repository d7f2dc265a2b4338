#pragma once

#include <axial/graph.hpp>

namespace draw {

/// Runs the model of that name without weights, and sets the options that suit it. False if there is none.
bool trace_model(const std::string& name, axial::DrawOptions& options);

/// The picture for a lesson of the tutorial, as in "lesson3". Empty if there is none.
std::string lesson_picture(const std::string& name);

}  // namespace draw
