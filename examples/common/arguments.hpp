// The command lines of the example programs.
#pragma once

#include <charconv>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

namespace examples {

struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Walks over the arguments. An option's value follows it, or an equals sign. After "--", all are files.
class Arguments {
 public:
  Arguments(int argc, char** argv) : words_(argv + 1, argv + argc) {}

  /// Moves to the next one, if there is any.
  bool next() {
    if (!only_files_ && next_ < words_.size() && words_[next_] == "--") only_files_ = ++next_ > 0;
    if (next_ == words_.size()) return false;
    word_ = words_[next_++];
    return true;
  }

  bool is(const std::string& flag) const { return !only_files_ && word_ == flag; }

  /// Whether this is the option `name`, and if so, its value.
  bool take(const std::string& name, std::string& value) {
    if (only_files_ || word_.substr(0, word_.find('=')) != name) return false;
    if (word_ == name && next_ == words_.size()) throw UsageError(name + " needs a value");
    value = word_ == name ? words_[next_++] : word_.substr(name.size() + 1);
    return true;
  }

  /// The `least` is 0 or 1.
  bool take(const std::string& name, std::size_t& number, std::size_t least = 1) {
    std::string text;
    if (!take(name, text)) return false;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || *end != '\0' || number < least)
      throw UsageError(name + (least > 0 ? " needs a positive number, not " : " needs a whole number, not ") + text);
    return true;
  }

  /// What is no known option must be a file.
  const std::string& file() const {
    if (!only_files_ && word_.size() > 1 && word_[0] == '-') throw UsageError("unknown option " + word_);
    return word_;
  }

 private:
  std::vector<std::string> words_;
  std::size_t next_ = 0;
  std::string word_;
  bool only_files_ = false;
};

/// Runs `work`, and gives the program's exit status: 2 for wrong usage, and 1 for any other error.
template <class Work>
int run_program(const char* name, const char* usage, Work work) {
  try {
    work();
    if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
    return 0;
  } catch (const UsageError& error) {
    std::cerr << name << ": " << error.what() << "\n\n" << usage;
    return 2;
  } catch (const std::bad_alloc&) {
    std::cerr << name << ": out of memory\n";
    return 1;
  } catch (const std::exception& error) {
    std::cerr << name << ": " << error.what() << '\n';
    return 1;
  }
}

}  // namespace examples
