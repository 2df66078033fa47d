// A set of measurements that several questions share, so that they also share rounds and workers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/analysis/estimate.hpp"
#include "bench/report/output.hpp"
#include "bench/run/rounds.hpp"

namespace bench {

/// Stands for a measurement that was asked for.
using MeasurementId = std::size_t;

class Experiment {
 public:
  explicit Experiment(const Inventory& inventory) : inventory_(&inventory), runner_(inventory) {}

  /// Asks for a backend's best on a problem; asking twice measures once. `threads` of 0 takes the setting, and
  /// `steps` other than 0 asks for an epoch.
  MeasurementId want(const Problem& problem, std::string_view backend, int threads = 0, int steps = 0);

  /// Likewise for each of bench's CPU backends that has the problem.
  std::vector<MeasurementId> want_on_cpu(const Problem& problem, int threads = 0, int steps = 0);
  /// Among those with the most rounds.
  [[nodiscard]] MeasurementId fastest(const std::vector<MeasurementId>& ids, TimeOf which = call_time) const;

  /// Brings the ids up to `rounds` rounds. Throws Interrupted.
  void measure(const std::vector<MeasurementId>& ids, int rounds);
  void measure_all(int rounds);

  [[nodiscard]] const Inventory& inventory() const { return *inventory_; }
  [[nodiscard]] const std::vector<CaseResult>& results() const { return results_; }
  [[nodiscard]] const CaseResult& result(MeasurementId id) const { return results_.at(id); }
  [[nodiscard]] bool has(MeasurementId id) const { return !result(id).rounds.empty(); }
  /// Of an epoch's last round.
  [[nodiscard]] const std::vector<double>& losses(MeasurementId id) const { return losses_.at(id); }

  [[nodiscard]] std::optional<Estimate> time(MeasurementId id, TimeOf which = call_time) const;
  /// The CPU's time over the GPU's.
  [[nodiscard]] std::optional<Estimate> speedup(MeasurementId cpu, MeasurementId gpu, TimeOf which = call_time) const;

  /// The answers under `key`, with the machine and every round behind them.
  [[nodiscard]] std::string json(const Context& context, const char* key, const Json& answers) const;

 private:
  const Inventory* inventory_;
  Runner runner_;
  std::vector<Job> jobs_;
  std::vector<CaseResult> results_;
  std::vector<std::vector<double>> losses_;
};

}  // namespace bench
