// The options that all pictures take.
#pragma once

#include <axial/graph.hpp>

#include "../common/arguments.hpp"

namespace draw {

inline constexpr const char* usage = R"(usage: ./dev draw NAME [OPTION...]
       ./dev draw FILE.cpp [OPTION...]

Prints a picture for Graphviz. NAME is attention, minilm, whisper, bilstm, broken, gradient or shards; or lesson1 to
lesson9, from the tutorial. Of a file, it draws what main() does, or else the last function, with any shape mistake in
red.

  -o FILE          render it as .svg, .png or .pdf instead
  --table          print the operations and their costs instead
  --full           draw every view and parameter, with element types, lengths and FLOPs
  --depth N        open N levels of scopes, from 0 on
  --unfold         draw each repeat of a layer
  --collapse       draw the two directions of a recurrent layer as one
  --no-parameters  leave out the parameters
  --function NAME  draw that function of the file
  --size AXIS=N    give a run-time axis that size in the function's inputs; the default is 4
)";

struct Options {
  /// Whether the present argument is one of these.
  bool take(examples::Arguments& arguments) {
    if (arguments.is("--table"))
      as_table = true;
    else if (arguments.is("--full"))
      drawing.compact = false;
    else if (arguments.is("--unfold"))
      drawing.fold_repeats = false;
    else if (arguments.is("--collapse"))
      drawing.collapse_bidirectional = true;
    else if (arguments.is("--no-parameters"))
      drawing.show_parameters = false;
    else if (!arguments.take("--depth", depth))
      return false;
    if (depth.size() > 3 || depth.find_first_not_of("0123456789") != std::string::npos)
      throw examples::UsageError("--depth needs a number from 0 to 999, not " + depth);
    return true;
  }

  std::string text_of(const axial::Graph& graph) {
    if (!depth.empty()) drawing.depth = std::stoi(depth);
    return as_table ? graph.table(drawing) : graph.dot(drawing);
  }

  axial::DrawOptions drawing;
  /// Apart, as it overrides the depth that suits a model.
  std::string depth;
  bool as_table = false;
};

}  // namespace draw
