// The size from which the GPU beats the CPU.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "bench/analysis/break_even.hpp"
#include "bench/experiment/experiment.hpp"
#include "kernels/sdk/operation.hpp"

namespace bench {

/// One operation's sizes, each with the measurements of the CPU's backends and the GPU's.
class Climb {
 public:
  Climb(Experiment& experiment, const Operation& operation, Ladder ladder);

  /// Asks for more sizes inside each break-even's bracket.
  void refine();
  /// At each size the backends that are fastest so far: the others need no more rounds.
  [[nodiscard]] std::vector<MeasurementId> contenders() const;

  [[nodiscard]] const Operation& operation() const { return *operation_; }
  [[nodiscard]] const Ladder& ladder() const { return ladder_; }
  [[nodiscard]] Problem problem_at(Index size) const;
  /// With `call_time` for resident data, or `copy_time`.
  [[nodiscard]] BreakEven break_even(TimeOf which, double Interval::* end = &Interval::value) const;
  /// The CPU's time at each size that it ran.
  [[nodiscard]] std::map<Index, Estimate> cpu_times() const;

 private:
  struct Rung {
    std::vector<MeasurementId> cpus;
    std::vector<MeasurementId> gpus;
  };

  void add_rung(Index size);
  /// Among those with the most rounds.
  [[nodiscard]] std::optional<MeasurementId> fastest_gpu(const Rung& rung, TimeOf which) const;

  Experiment* experiment_;
  const Operation* operation_;
  Ladder ladder_;
  std::map<Index, Rung> rungs_;
};

struct Crossover {
  std::vector<Climb> climbs;
  std::vector<MeasurementId> copies;  ///< The link's speed, to read the brackets by.
};

/// Measures every operation that has a ladder and whose name `is_wanted`. Throws InputError if there is none.
Crossover find_crossover(Experiment& experiment, const std::function<bool(const std::string&)>& is_wanted);

Output crossover_output(const Context& context, const Experiment& experiment, const Crossover& crossover);

}  // namespace bench
