#include "common/arguments.hpp"
#include "draw.hpp"

namespace {

constexpr const char* usage = R"(usage: ./dev draw NAME [OPTION...]

Prints a picture for Graphviz. NAME is attention, minilm, whisper, bilstm or broken; or lesson1 to lesson8, from the
tutorial.

  -o FILE          render it as .svg, .png or .pdf instead
  --table          print the operations and their costs instead
  --full           draw every view and parameter, with element types, lengths and FLOPs
  --depth N        open N levels of scopes, from 0 on
  --unfold         draw each repeat of a layer
  --collapse       draw the two directions of a recurrent layer as one
  --no-parameters  leave out the parameters
)";

void run(examples::Arguments arguments) {
  axial::DrawOptions options;
  std::string name;
  std::string depth;
  bool as_table = false;
  while (arguments.next()) {
    if (arguments.is("--help") || arguments.is("-h")) return static_cast<void>(std::cout << usage);
    if (arguments.is("--table"))
      as_table = true;
    else if (arguments.is("--full"))
      options.compact = false;
    else if (arguments.is("--unfold"))
      options.fold_repeats = false;
    else if (arguments.is("--collapse"))
      options.collapse_bidirectional = true;
    else if (arguments.is("--no-parameters"))
      options.show_parameters = false;
    else if (!arguments.take("--depth", depth) && !std::exchange(name, arguments.file()).empty())
      throw examples::UsageError("name only one picture");
  }
  if (depth.size() > 3 || depth.find_first_not_of("0123456789") != std::string::npos)
    throw examples::UsageError("--depth needs a number from 0 to 999, not " + depth);
  if (const std::string picture = draw::lesson_picture(name); !picture.empty()) {
    if (as_table) throw examples::UsageError("only a model has a table");
    return static_cast<void>(std::cout << picture);
  }
  const axial::Graph graph;
  if (!draw::trace_model(name, options))
    throw examples::UsageError(name.empty() ? "name a picture" : "there is no picture " + name);
  if (!depth.empty()) options.depth = std::stoi(depth);
  std::cout << (as_table ? graph.table(options) : graph.dot(options));
}

}  // namespace

int main(int argc, char** argv) {
  return examples::run_program("draw", usage, [&] { run({argc, argv}); });
}
