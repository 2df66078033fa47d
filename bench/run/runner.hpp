#pragma once

#include <array>
#include <memory>
#include <set>
#include <string>

#include "bench/run/cases.hpp"
#include "bench/run/worker_process.hpp"

namespace bench {

/// One thing to do with a case.
struct Job {
  Case subject;
  Task task = Task::measure;
  int repeats = 1;
  int threads = 0;     ///< 0 takes the setting.
  std::string choice;  ///< An algorithm to take in place of the tuner's own.
  bool operator==(const Job&) const = default;
};

/// Runs jobs in two workers, one for the CPU and one for the GPU, which take turns. Replaces a worker that can no
/// longer be trusted. Its functions throw only Interrupted.
class Runner {
 public:
  explicit Runner(const Inventory& inventory);

  /// `choice` is the algorithm of an earlier round, or empty. With a `slot`, the worker may keep the case there.
  Reply run(const Job& job, const std::string& choice = {}, std::optional<std::size_t> slot = std::nullopt);
  /// Takes another sample of a case that was kept. Skipped if it has gone with its worker.
  Reply revisit(const Job& job, std::size_t slot);
  /// Ends the workers, so that the next jobs get fresh processes.
  void retire() { workers_ = {}; }

  /// The bytes that kept cases may take between them.
  [[nodiscard]] double spare_memory() const;

 private:
  struct Worker {
    std::unique_ptr<WorkerProcess> process;
    std::set<std::string> loaded;
    bool is_resting = true;
  };

  [[nodiscard]] std::string obstacle(const Case& subject) const;
  /// Empties the reference store if the problem needs its memory, and returns how large it may grow meanwhile.
  Index fit_store_beside(const Problem& problem);
  Worker& worker(bool on_gpu) { return workers_.at(on_gpu ? 1 : 0); }
  void start_worker(bool on_gpu);
  /// Returns why the backend cannot be used, or nothing once the worker has it.
  std::string load(bool on_gpu, const std::string& backend);
  /// Has the other worker rest first.
  Reply ask(bool on_gpu, const Request& request, double timeout_seconds);

  const Inventory* inventory_;
  std::map<std::string, std::string> unavailable_;  ///< Backends that failed to load.
  Index free_host_memory_;
  FileDescriptor reference_store_;
  std::array<Worker, 2> workers_;
};

/// The bytes that a problem takes in a worker.
struct Footprint {
  double on_device = 0;  ///< One case's tensors and scratch.
  double on_host = 0;    ///< The inputs and the reference, which its cases share.

  /// Which memory it does not fit, on that GPU or else on the CPU; empty if it fits.
  [[nodiscard]] std::string shortage(const std::optional<GpuFacts>& gpu, Index free_host_memory) const;
};
Footprint footprint_of(const Problem& problem);

}  // namespace bench
