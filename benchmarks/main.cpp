// Runs the benchmarks and prints one line for each.
#include <axial/axial.hpp>
#include <cstdio>

#include "compare.hpp"

namespace {

class Table : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override {
    std::printf("%d thread(s), %s kernels. Medians over turns; a speed above 1 means that Axial is faster.\n\n",
                bench::threads(), axial::cpu_target());
    std::printf("%-52s %10s  %-9s %10s %7s %7s\n", "work", "Axial ms", "peer", "peer ms", "time", "speed");
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      const std::string& name = run.run_name.function_name;
      if (run.counters.count("axial_seconds") == 0) {
        std::printf("%-52s FAILED: %s\n", name.c_str(), run.report_label.c_str());
        failed_ = true;
        continue;
      }
      const double ours = run.counters.at("axial_seconds");
      const double peer = run.counters.at("peer_seconds");
      const double ratio = run.counters.at("ratio");
      std::printf("%-52s %10.3f  %-9s %10.3f %6.2fx %6.2fx\n", name.c_str(), ours * 1e3, run.report_label.c_str(),
                  peer * 1e3, ratio, 1 / ratio);
    }
    (void)std::fflush(stdout);
  }

  bool failed() const { return failed_; }

 private:
  bool failed_ = false;
};

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc != 1 && argc != 4) {
    (void)std::fputs("usage: bench [--benchmark_filter=REGEX] [PYTHON SCRIPT_DIR MODELS_DIR]\n", stderr);
    return 2;
  }
  const axial::ThreadLimit limit(bench::threads());
  bench::register_kernels();
  if (argc == 4) {
    const bench::Peers peers{argv[1], argv[2], argv[3]};
    bench::register_minilm(peers);
    bench::register_whisper(peers);
  }
  Table table;
  benchmark::RunSpecifiedBenchmarks(&table);
  return table.failed() ? 1 : 0;
}
