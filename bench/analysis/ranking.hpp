// Machines side by side, each relative to a reference.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bench/analysis/interval.hpp"
#include "bench/analysis/prediction.hpp"
#include "bench/analysis/price.hpp"

namespace bench {

struct Contender {
  std::string label;
  const StoredResult* stored = nullptr;
  const StoredResult* sustained = nullptr;  ///< The same machine's run with --sustain; may be `stored` itself.
  std::optional<Price> price;
  Timings timings;
  std::optional<double> hourly_cost;

  [[nodiscard]] const Context& context() const { return stored->result.context; }
  [[nodiscard]] bool is_estimate() const { return context().origin == kDatasheet; }
  /// The same paths, with another of a GPU's times.
  [[nodiscard]] Timings timed_by(TimeOf gpu_time) const { return {stored->result, {timings.backends(), gpu_time}}; }
  /// Of the device that does the work.
  [[nodiscard]] Index memory_bytes() const {
    const Machine& machine = context().machine;
    return timings.uses_gpu() && machine.gpu ? machine.gpu->memory_bytes : machine.cpu.memory_bytes;
  }
};

/// Speed over the reference's: 2 is twice as fast.
struct Speed {
  Interval ratio;
  bool is_tie = false;

  /// Not so for a CPU that has none of the GPUs' problems.
  [[nodiscard]] bool is_known() const { return ratio.value > 0; }
};

/// Speeds over the problems that the machines share.
struct Standing {
  std::string name;  ///< "all", "gemm bf16", or a workload's.
  std::size_t problems = 0;
  std::vector<Speed> speeds;  ///< One a machine; empty if no problem is shared.
};

struct WorkloadStanding : Standing {
  Workload workload;
  std::size_t left_out = 0;
  std::vector<std::vector<WorkloadShare>> shares;  ///< One list a machine.
  /// One a machine, or none. But for a trace, it is the sum over the shared problems.
  std::vector<Prediction> steps;

  [[nodiscard]] bool fits(const Contender& machine) const {
    return !workload.model || workload.model->resident_bytes <= static_cast<double>(machine.memory_bytes());
  }
};

/// One problem under --sustain on one machine.
struct Endurance {
  std::size_t machine = 0;
  std::string problem;
  const CaseResult* result = nullptr;
  double time = 0;
  std::optional<double> share_of_burst;
  std::optional<double> watts;
  std::optional<double> joules;
};

struct Ranking {
  std::vector<Contender> machines;
  std::size_t reference = 0;
  std::string gpu_time;  ///< "device", "call" or "copy".
  /// Several GPUs are compared among themselves, so that a CPU changes neither their kind of time nor their problems.
  /// CPUs are then held against one of them, `anchor`, by these times.
  std::optional<Timings> beside_cpus;
  std::size_t anchor = 0;
  bool asks_for_workloads = false;
  Ownership ownership;
  std::span<const StoredResult> published;
  std::vector<std::string> problems;  ///< Those that any machine has a time for, or could not fit.
  std::vector<std::string> left_out;  ///< Those of them that some machine lacks.
  Standing overall;
  std::vector<Standing> groups;  ///< By operation and precision.
  std::vector<Standing> operations;
  std::vector<WorkloadStanding> workloads;
  std::optional<Speed> with_copies;  ///< For one machine's GPU against its CPU: the headline, with copies.
  std::vector<Endurance> endurance;
  std::vector<std::optional<double>>
      work_per_joule;  ///< Over the reference's, on the problems that all those with readings share.
  std::vector<std::string> warnings;
  std::vector<std::string> joined;  ///< A sentence for each file that is not a machine of its own.

  /// What the conclusion rests on: the first workload that has a time, or else everything unless workloads were asked
  /// for.
  [[nodiscard]] const Standing& headline() const;
  /// Null if the headline is about everything.
  [[nodiscard]] const WorkloadStanding* headline_workload() const;
  /// Speed for the money, over that of the reference or, if it has no price, of the first that has.
  [[nodiscard]] std::optional<double> value_for_money(std::size_t machine, const Standing& standing) const;
  /// Whether it has to have a problem for that to be shared.
  [[nodiscard]] bool sets_problems(const Contender& machine) const {
    return !beside_cpus || machine.timings.uses_gpu();
  }
  /// A short name for a machine, for narrow columns.
  [[nodiscard]] static std::string tag(std::size_t machine) { return "M" + std::to_string(machine + 1); }
  [[nodiscard]] std::string tagged(std::size_t machine) const { return tag(machine) + " " + machines[machine].label; }
  /// The machines, fastest first.
  [[nodiscard]] std::vector<std::size_t> order(const Standing& standing) const;
  [[nodiscard]] std::vector<std::size_t> order() const { return order(headline()); }
};

struct RankingRequest {
  std::vector<std::string> backends;
  std::string gpu_time;                      ///< Empty takes the device's, but the call's against a CPU.
  std::size_t reference = 0;                 ///< Among the files.
  std::vector<std::optional<Price>> prices;  ///< One a file.
  std::vector<Workload> workloads;           ///< Empty takes those that the files were measured with.
  Ownership ownership;
  std::span<const StoredResult> published;  ///< They help to estimate a trace's problems on the same models of card.
};

/// A file with --sustain joins one without it from the same hardware, as that machine's steady state.
/// The ranking points into `files` and the published runs.
Ranking rank(std::span<const StoredResult> files, const RankingRequest& request);

}  // namespace bench
