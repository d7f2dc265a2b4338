// A whole step of the training example, beside its twin in PyTorch: forward, backward, clipping and the optimiser.
#include <malloc.h>

#include <axial/core.hpp>
#include <fstream>
#include <iostream>

#include "compare.hpp"
#include "python.hpp"
#include "train/checkpoint.hpp"

namespace bench {
namespace {

using train::Dictionary;
using train::Example;
using train::Examples;

constexpr const char* usage = R"(usage: bench_train time DICTIONARY CHECKPOINT REGEX PYTHON PEER_SCRIPT
       bench_train memory DICTIONARY ORDER THREADS
       bench_train drift DICTIONARY)";

// peers/train_peer.py has the same.
constexpr std::size_t timed_batches = 4, memory_batches = 16;

/// "padded" gives the first batches of a run. "sorted" gives evenly spread ones from all examples in order of length.
std::vector<Examples> batches_in(const std::string& order, std::size_t count, const Dictionary& dictionary) {
  const train::Recipe recipe;
  std::vector<Examples> batches(count);
  if (order == "padded") {
    train::Batches random(dictionary.training, recipe);
    for (std::size_t i = 0; i < count; ++i) batches[i] = random(i);
    return batches;
  }
  std::multimap<std::pair<std::size_t, std::size_t>, const Example*> by_length;
  for (const Example& example : dictionary.training)
    by_length.emplace(std::pair(example.letters.size(), example.phonemes.size()), &example);
  for (std::size_t i = 0; i < count; ++i) {
    auto next = std::next(by_length.begin(), static_cast<std::ptrdiff_t>((2 * i + 1) * by_length.size() / (2 * count)));
    while (next != by_length.end() && batches[i].letters.size() < recipe.batch_size) batches[i].add(*next++->second);
  }
  return batches;
}

Case training_case(const Dictionary& dictionary, const std::string& order, double target) {
  const auto prepare = [&dictionary, order](int threads) {
    const std::shared_ptr<train::Learner> learner = train::host_learner(dictionary.alphabets, {});
    const auto steps = [learner, batches = batches_in(order, timed_batches, dictionary)] {
      for (const Examples& batch : batches) learner->learn(batch);
    };
    steps();
    std::vector<Side> sides{side("Axial", steps)};
    add_python_sides(sides, threads, order, learner->losses(), 1e-4);
    return sides;
  };
  return {"train, " + std::to_string(timed_batches) + " steps on " + order + " batches", prepare, {{"best", target}}};
}

std::int64_t resident_bytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  std::int64_t kilobytes = 0;
  for (std::string word; status >> word && word != field + ':';) continue;
  if (!(status >> kilobytes)) throw std::runtime_error("the system does not tell " + field);
  return 1024 * kilobytes;
}

/// Before training, and at its peak. A step on one word first loads the code and fills the optimiser, on both sides.
void print_memory(const Dictionary& dictionary, const std::string& order, int threads) {
  const axial::ThreadLimit limit(threads);
  const std::vector<Examples> batches = batches_in(order, memory_batches, dictionary);
  const auto learner = train::host_learner(dictionary.alphabets, {});
  Examples one_word;
  one_word.add(dictionary.training.front());
  learner->learn(one_word);
  // Or training would seem to need less, by what reading the dictionary has left free.
  malloc_trim(0);
  const std::int64_t before = resident_bytes("VmRSS");
  for (const Examples& batch : batches) learner->learn(batch);
  std::cout << before << ' ' << resident_bytes("VmHWM") << '\n';
}

/// The resident bytes after each 100 of the first 1,000 steps of a run.
void print_drift(const Dictionary& dictionary) {
  const auto learner = train::host_learner(dictionary.alphabets, {});
  train::Batches batches(dictionary.training, {});
  for (std::size_t step = 0; step < 1000; ++step) {
    learner->learn(batches(step));
    if (step % 100 == 99) std::cout << resident_bytes("VmRSS") << std::endl;
  }
}

bool run(const std::vector<std::string>& words) {
  if (words.size() < 2) throw std::runtime_error(usage);
  const Dictionary dictionary = train::read_dictionary(words[1]);
  if (words[0] == "time" && words.size() == 6) {
    train::host_learner(dictionary.alphabets, {})->save(words[2], train::settings_of(dictionary, {}));
    python_command() = {words[4], "-B", words[5], words[1], words[2]};
    return measure_matching({training_case(dictionary, "padded", 1.5), training_case(dictionary, "sorted", 1.1)},
                            words[3]);
  }
  if (words[0] == "memory" && words.size() == 4)
    print_memory(dictionary, words[2], std::stoi(words[3]));
  else if (words[0] == "drift")
    print_drift(dictionary);
  else
    throw std::runtime_error(usage);
  return true;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  return bench::run({argv + 1, argv + argc}) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "bench: " << error.what() << '\n';
  return 2;
}
