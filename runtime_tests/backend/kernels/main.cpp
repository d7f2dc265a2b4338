// usage: kernel_tests [--list] [TEXT]
// Runs the cases whose names contain TEXT. Without it, runs them all, and checks that they leave no gap.
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <map>

#include "table.hpp"

// The sanitizers then end with a signal, whose handler names the case.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" const char* __asan_default_options() { return "abort_on_error=1"; }
extern "C" const char* __ubsan_default_options() { return "abort_on_error=1"; }
// NOLINTEND(readability-identifier-naming)

namespace suite {
namespace {

char last_words[256];

void name_the_case(int signal) {
  [[maybe_unused]] const auto written = write(STDERR_FILENO, last_words, std::strlen(last_words));
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void handle_crashes() {
  for (const int signal : {SIGABRT, SIGSEGV, SIGBUS, SIGFPE}) {
    struct sigaction before {};
    sigaction(signal, nullptr, &before);
    // A sanitizer's own handler tells more.
    if (before.sa_handler == SIG_DFL) std::signal(signal, name_the_case);
  }
}

class Runner {
 public:
  explicit Runner(Driver& driver) : driver_(driver) {}

  void run(const Case& one) {
    if (one.needs && !(driver_.*one.needs)()) return;
    std::snprintf(last_words, sizeof last_words, "CRASHED %s\n", one.name().c_str());
    const bool ran = attempt(one);
    ++(ran ? ran_ : left_out_);
    reached_[one.family + (" on " + std::string(name_of(one.element->type)))] |= ran;
    reached_[one.family + (' ' + one.variant)] |= ran;
    std::snprintf(last_words, sizeof last_words, "CRASHED after the last case\n");
  }

  /// Each family must have run, and within it each type and each variant.
  void check_for_gaps() {
    for (const auto& [part, is_reached] : reached_) {
      if (!is_reached) fail(part, "the driver left out all its cases");
    }
    check_for_gaps(CommonFamilies{});
    check_for_gaps(DecoderFamilies{});
    if (driver_.has_fused_calls()) check_for_gaps(FusedFamilies{});
    if (driver_.has_image_calls()) check_for_gaps(ImageFamilies{});
  }

  int report() const {
    std::printf("%d cases ran, %d were left out, %d failures\n", ran_, left_out_, failures_);
    return failures_ == 0 && ran_ > 0 ? 0 : 1;
  }

 private:
  template <class... Calls>
  void check_for_gaps(boost::mp11::mp_list<Calls...> /*calls*/) {
    for (const std::size_t family : {boost::mp11::mp_find<Families, Calls>::value...}) {
      if ((families_ >> family & 1) == 0)
        fail("number " + std::to_string(family) + " of kernels::Families", "no case runs it");
    }
  }

  /// Returns false if the driver left the case out.
  bool attempt(const Case& one) {
    Trial trial(driver_);
    try {
      one.run(trial);
      trial.finish();
    } catch (const LeftOut&) {
      if (!driver_.picks_kernels()) fail(one.name(), "the driver has no kernel for it");
      return false;
    } catch (const Mismatch& mismatch) {
      fail(one.name(), mismatch.what);
    } catch (...) {
      fail(one.name(), driver_.describe_exception());
    }
    families_ |= trial.families();
    return true;
  }

  void fail(const std::string& name, const std::string& what) {
    std::printf("FAILED %s: %s\n", name.c_str(), what.c_str());
    std::fflush(stdout);
    ++failures_;
  }

  Driver& driver_;
  std::map<std::string, bool> reached_;
  std::uint64_t families_ = 0;
  int ran_ = 0;
  int left_out_ = 0;
  int failures_ = 0;
};

}  // namespace
}  // namespace suite

int main(int argc, char** argv) {
  const bool lists = argc > 1 && std::strcmp(argv[1], "--list") == 0;
  const std::string text = argc > (lists ? 2 : 1) ? argv[argc - 1] : "";
  const suite::Table table = suite::all_cases();
  const auto is_wanted = [&](const suite::Case& one) { return one.name().find(text) != std::string::npos; };
  if (lists) {
    for (const suite::Case& one : table.cases()) {
      if (is_wanted(one)) std::puts(one.name().c_str());
    }
    return 0;
  }
  const auto driver = suite::make_driver();
  if (!driver) return 77;
  suite::handle_crashes();
  suite::Runner runner(*driver);
  for (const suite::Case& one : table.cases()) {
    if (is_wanted(one)) runner.run(one);
  }
  if (text.empty()) runner.check_for_gaps();
  return runner.report();
}
