#include "commands.hpp"

#include <axial/distributed.hpp>
#include <csignal>
#include <fstream>

#include "checkpoint.hpp"
#include "common/files.hpp"
#include "error_rates.hpp"
#include "plot.hpp"
#include "progress.hpp"

namespace train {
namespace {

volatile std::sig_atomic_t stop_signal = 0;

/// While it lives, Ctrl-C and `kill` only set `stop_signal`.
struct DeferredStop {
  DeferredStop() {
    handle_with([](int signal) { stop_signal = signal; });
  }
  DeferredStop(const DeferredStop&) = delete;
  DeferredStop& operator=(const DeferredStop&) = delete;
  ~DeferredStop() { handle_with(SIG_DFL); }

  static void handle_with(void (*handler)(int)) {
    for (const int signal : {SIGINT, SIGTERM}) (void)std::signal(signal, handler);
  }
};

/// The signal that any rank has got, or 0. All ranks then stop after the same step.
int agreed_signal(const Job& job) {
  const int own = stop_signal;
  if (item(all_reduce(job.mesh, axial::full<std::int64_t>(axial::Shape<>{}, own))) == 0) return 0;
  return own != 0 ? own : SIGTERM;
}

std::uint64_t number_of_first(const Job& job, std::uint64_t number) {
  return std::stoull(broadcast(job.mesh, std::to_string(number)));
}

/// Each rank reads its own copy.
Dictionary agreed_dictionary(const Options& options) {
  Dictionary dictionary = read_dictionary(options.dictionary);
  if (const std::string first = broadcast(options.job.mesh, dictionary.fingerprint); first != dictionary.fingerprint)
    throw std::runtime_error(options.dictionary + " has " + dictionary.fingerprint + " here, but " + first +
                             " on rank 0");
  return dictionary;
}

axial::ThreadLimit thread_limit_of(const Options& options) {
  return axial::ThreadLimit(static_cast<int>(std::min<std::size_t>(options.threads, INT32_MAX)));
}

void run_steps(Learner& learner, const Dictionary& dictionary, const Recipe& recipe, const Options& options) {
  const DeferredStop deferred;
  const Settings settings = settings_of(dictionary, recipe);
  // So a folder that cannot be written shows at once, and a run can be resumed from its start.
  if (!options.resumes) learner.save(options.checkpoint(), settings);
  Batches batches(dictionary.training, recipe);
  Progress progress(recipe, learner.losses().size());
  const std::size_t last = std::min(recipe.steps, options.stop_after);
  for (std::size_t step = learner.losses().size(); step < last;) {
    learner.learn(batches(step++));
    const bool stops = agreed_signal(options.job) != 0 || step == last;
    const bool saves = stops || step % options.save_every == 0;
    if (saves) learner.save(options.checkpoint(), settings);
    progress.show(learner.losses(), saves);
    if (stops) break;
  }
}

void print_plots(const std::vector<float>& losses, const std::string& path) {
  std::cout << text_plot(losses) << std::flush;
  std::ofstream file(path);
  if (!(file << svg_plot(losses)).flush()) throw std::runtime_error(path + ": " + examples::errno_text());
  std::cerr << "wrote " << path << '\n';
}

void print_error_rates(const Learner& learner, const std::vector<Word>& words, const Job& job) {
  std::cerr << "pronouncing the " << words.size() << " held-out words\n";
  const ErrorCounts counts = count_errors(learner, words, job);
  const auto print = [](const char* unit, std::size_t errors, std::size_t all) {
    const double percent = 100 * static_cast<double>(errors) / static_cast<double>(all);
    std::cout << formatted("%s error rate: %.2f%% (%zu of %zu)\n", unit, percent, errors, all);
  };
  print("phoneme", counts.edits, counts.phonemes);
  print("word", counts.wrong_words, counts.words);
}

std::unique_ptr<Learner> saved_model(const Alphabets& alphabets, const Options& options, const Job& job) {
  auto learner = options.make_learner(alphabets, Recipe{}, job);
  learner->load_only_the_model(options.checkpoint());
  return learner;
}

}  // namespace

int run_training(const Options& options) {
  const auto limit = thread_limit_of(options);
  const Job& job = options.job;
  std::optional<SavedSettings> saved;
  std::optional<FolderLock> lock;
  if (job.is_first()) {
    if (options.resumes) saved.emplace(options.checkpoint());
    lock.emplace(options.out);
    if (!saved && !options.overwrites && std::filesystem::exists(options.checkpoint())) {
      throw std::runtime_error(options.checkpoint() + " exists. Continue its run with --resume, replace it with " +
                               "--overwrite, or name another folder with --out");
    }
  }
  Recipe recipe = saved ? saved->recipe() : Recipe{};
  recipe.steps = number_of_first(job, options.steps.value_or(recipe.steps));
  recipe.seed = number_of_first(job, options.seed.value_or(recipe.seed));
  const Dictionary dictionary = agreed_dictionary(options);
  if (saved) saved->require(settings_of(dictionary, recipe));

  const std::unique_ptr<Learner> learner = options.make_learner(dictionary.alphabets, recipe, job);
  if (options.resumes) learner->load(options.checkpoint());
  std::cerr << "learning " << dictionary.training.size() << " pronunciations from step " << learner->losses().size()
            << " on" << (job.mesh.size() > 1 ? ", on " + std::to_string(job.mesh.size()) + " ranks" : "")
            << ", with checkpoints in " << options.checkpoint() << '\n';
  run_steps(*learner, dictionary, recipe, options);
  if (const int signal = agreed_signal(job); signal != 0 || learner->losses().size() < recipe.steps) {
    std::cerr << "saved step " << learner->losses().size() << "; continue with --resume\n";
    return signal;
  }
  if (job.is_first()) print_plots(learner->losses(), options.out + "/loss.svg");
  print_error_rates(*learner, dictionary.held_out, job);
  return 0;
}

void evaluate(const Options& options) {
  const auto limit = thread_limit_of(options);
  std::optional<SavedSettings> saved;
  if (options.job.is_first()) saved.emplace(options.checkpoint());
  const Dictionary dictionary = agreed_dictionary(options);
  if (saved) {
    saved->require({{"dictionary", dictionary.fingerprint}});
    saved->require_this_model();
  }
  print_error_rates(*saved_model(dictionary.alphabets, options, options.job), dictionary.held_out, options.job);
}

void say(const Options& options, const std::vector<std::string>& words) {
  // A few words are not worth sharing out.
  if (!options.job.is_first()) return;
  const auto limit = thread_limit_of(options);
  const SavedSettings saved(options.checkpoint());
  const Alphabets alphabets = saved.alphabets();
  std::vector<Symbols> spellings(words.size());
  std::transform(words.begin(), words.end(), spellings.begin(),
                 [&](const auto& word) { return alphabets.spell(word); });
  saved.require_this_model();
  const std::vector<Symbols> said = pronounce_all(*saved_model(alphabets, options, Job{}), spellings);
  if (const std::size_t steps = saved.recipe().steps; saved.steps_done() < steps)
    std::cerr << "train: this model has had only " << saved.steps_done() << " of its " << steps << " steps\n";
  for (std::size_t i = 0; i < words.size(); ++i)
    std::cout << words[i] << ' ' << alphabets.phonemes.text_of(said[i]) << '\n';
}

}  // namespace train
