#include "draw.hpp"
#include "options.hpp"

namespace {

void run(examples::Arguments arguments) {
  draw::Options options;
  std::string name;
  while (arguments.next()) {
    if (arguments.is("--help") || arguments.is("-h")) return static_cast<void>(std::cout << draw::usage);
    if (std::string value; arguments.take("--function", value) || arguments.take("--size", value))
      throw examples::UsageError("--function and --size need a file that ends in .cpp");
    if (!options.take(arguments) && !std::exchange(name, arguments.file()).empty())
      throw examples::UsageError("name only one picture");
  }
  if (const std::string picture = draw::lesson_picture(name); !picture.empty()) {
    if (options.as_table) throw examples::UsageError("only a model has a table");
    return static_cast<void>(std::cout << picture);
  }
  const axial::Graph graph;
  if (!draw::trace_model(name, options.drawing))
    throw examples::UsageError(name.empty() ? "name a picture" : "there is no picture " + name);
  std::cout << options.text_of(graph);
}

}  // namespace

int main(int argc, char** argv) {
  return examples::run_program("draw", draw::usage, [&] { run({argc, argv}); });
}
