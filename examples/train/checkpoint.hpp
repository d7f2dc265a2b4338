// The settings in a checkpoint, and the folder that holds it.
#pragma once

#include "learner.hpp"

namespace train {

/// All that decides the course of a run.
Settings settings_of(const Dictionary& dictionary, const Recipe& recipe);

/// The settings of a saved run. Each call throws `std::runtime_error` if the file is none.
class SavedSettings {
 public:
  explicit SavedSettings(std::string path);

  /// This program's recipe, with the run's steps and seed.
  Recipe recipe() const;
  Alphabets alphabets() const;
  std::size_t steps_done() const { return steps_done_; }

  /// Throws, and names the settings that differ.
  void require(const Settings& wanted) const;
  /// The same for those that give the weights their meaning.
  void require_this_model() const;

 private:
  const std::string& text(const std::string& name) const;
  std::uint64_t number(const std::string& name) const;

  std::string path_;
  Settings settings_;
  std::size_t steps_done_ = 0;
};

/// Makes a folder if need be, and keeps other runs out of it while it lives.
class FolderLock {
 public:
  explicit FolderLock(const std::string& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  int descriptor_;
};

}  // namespace train
