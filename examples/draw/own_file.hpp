// The program that draws a user's file: it makes up a function's inputs, records the call, and writes the picture.
#pragma once

#include <fstream>
#include <map>
#include <set>

#include "options.hpp"

namespace draw {

/// Makes up shapes. By default all run-time sizes are equal, so that no made-up size looks like a mistake.
class Sizes {
 public:
  /// Takes a text such as "Time=12".
  void set(const std::string& text) {
    const std::size_t equals = text.rfind('=');
    const std::string number = equals == std::string::npos ? "" : text.substr(equals + 1);
    if (equals == 0 || number.empty() || number.size() > 6 ||
        number.find_first_not_of("0123456789") != std::string::npos)
      throw examples::UsageError("--size needs an axis and a number below a million, as in Time=12, not " + text);
    given_[text.substr(0, equals)] = std::stoi(number);
  }

  void check_all_used() const {
    for (const auto& [name, size] : given_) {
      if (used_.count(name) == 0) throw examples::UsageError("no made-up input has the run-time axis " + name);
    }
  }

  bool any_used() const { return !used_.empty(); }

  template <class A>
  axial::Size<A> of() {
    if constexpr (axial::is_static_v<A>)
      return axial::Size<A>{axial::static_size_v<A>};
    else
      return axial::Size<A>{named(axial::detail::name_of<A>())};
  }

  /// Each sequence is one shorter than the one before.
  template <class... Axes>
  axial::Shape<Axes...> shape() {
    axial::Shape<Axes...> made{of<Axes>()...};
    (shorten<Axes>(made), ...);
    return made;
  }

 private:
  std::int64_t named(const std::string& name) {
    used_.insert(name);
    if (given_.count(name) > 0) return given_.at(name);
    const std::string prime = "Prime<";
    return name.rfind(prime, 0) == 0 ? named(name.substr(prime.size(), name.size() - prime.size() - 1)) : 4;
  }

  template <class A, class S>
  static void shorten([[maybe_unused]] S& shape) {
    if constexpr (axial::is_ragged_v<A>) {
      std::vector<std::int64_t> lengths = axial::lengths<A>(shape);
      std::int64_t place = 0;
      for (std::int64_t& length : lengths) length -= length == 0 ? 0 : place++ % length;
      shape = S{shape, axial::Lengths<A>{lengths}};
    }
  }

  std::map<std::string, std::int64_t> given_;
  std::set<std::string> used_;
};

/// `make` gives an argument for a parameter of the type `P`.
template <class P>
struct Input {
  static_assert(
      std::is_arithmetic_v<P>,
      "draw: only tensors, views, shapes, sizes, indices and numbers are made up. Call the function from a main().");
  static P make(const char* /*name*/, Sizes& /*sizes*/) { return static_cast<P>(2); }
};
template <template <class, class, class...> class X, class T, class... Axes>
struct Input<X<T, axial::Sketch, Axes...>> {
  static auto make(const char* name, Sizes& sizes) {
    return axial::placeholder<std::remove_const_t<T>, axial::Sketch>(name, sizes.shape<Axes...>());
  }
};
template <class... Axes>
struct Input<axial::Shape<Axes...>> {
  static auto make(const char* /*name*/, Sizes& sizes) { return sizes.shape<Axes...>(); }
};
template <class A>
struct Input<axial::Size<A>> {
  static auto make(const char* /*name*/, Sizes& sizes) { return sizes.of<A>(); }
};
template <class A>
struct Input<axial::Index<A>> {
  static auto make(const char* /*name*/, Sizes& /*sizes*/) { return axial::Index<A>{0}; }
};

/// Calls `function` with made-up arguments, which have those `names`.
template <class Result, class... Parameters>
void call(Result (*function)(Parameters...), [[maybe_unused]] Sizes& sizes, std::vector<const char*> names) {
  names.resize(sizeof...(Parameters), "input");
  [[maybe_unused]] auto name = names.begin();
  // The braces keep the order.
  std::tuple<decltype(Input<std::decay_t<Parameters>>::make("", sizes))...> arguments{
      Input<std::decay_t<Parameters>>::make(*name++, sizes)...};
  std::apply([&](auto&... argument) { function(static_cast<Parameters&&>(argument)...); }, arguments);
}

/// Records `work(sizes)`. The first argument is the file for the picture, as the work may print. The second is a title.
template <class Work>
int draw_own(int argc, char** argv, Work work) {
  return examples::run_program("draw", usage, [&] {
    Options options;
    Sizes sizes;
    options.drawing.title = argv[2];
    for (examples::Arguments arguments(argc - 2, argv + 2); arguments.next();) {
      if (std::string size; arguments.take("--size", size))
        sizes.set(size);
      else if (!options.take(arguments))
        throw examples::UsageError("name only one picture, and not also " + arguments.file());
    }
    const axial::Graph graph;
    std::string& failure = options.drawing.failure;
    try {
      work(sizes);
    } catch (const axial::ShapeError& error) {
      failure = error.what();
    } catch (const axial::IndexError& error) {
      failure = error.what();
    } catch (const std::exception& error) {
      // Reading a value throws here, and is no mistake.
      std::cerr << "draw: the picture ends early: " << error.what() << '\n';
    }
    sizes.check_all_used();
    if (!failure.empty() && sizes.any_used()) failure += ". The inputs' sizes are made up; --size AXIS=N sets one.";
    if (!failure.empty()) std::cerr << "draw: " << failure << '\n';
    for (const std::string& error : options.as_table ? std::vector<std::string>() : graph.errors())
      std::cerr << "draw: " << error << '\n';
    if (failure.empty() && graph.totals().operations == 0)
      throw std::runtime_error("no operation on tensors ran, so there is nothing to draw");
    std::ofstream file(argv[1]);
    if (!(file << options.text_of(graph) << std::flush)) throw std::runtime_error("cannot write the picture");
  });
}

}  // namespace draw
