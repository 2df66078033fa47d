// Chooses among a kernel's candidates. Both ways take the one that the task's `choice` names, if there is one, and
// throw Unsupported if none can be built. A library offers algorithms that then fail on some cards, so its failing ones
// drop out. Any other backend's are its own faults, and fail the case.
#pragma once

#include <map>
#include <set>
#include <string>

#include "kernels/sdk/backend.hpp"

namespace bench {

/// From this much work on, a GPU that runs one trial after another lowers its clock. The later candidates, and the
/// timing that follows, would lose up to a quarter. Tensor cores draw more power.
inline double flops_that_heat(Precision precision) { return below_fp32(precision) ? 1e10 : 1.2e11; }

struct TuningCare {
  bool rests = false;      ///< The device idles after each trial.
  bool plays_off = false;  ///< Kernels that nearly tie are built and timed again.
  bool retries = false;    ///< Candidates that came before the winner get a second trial.
};

/// Times them in order, and keeps the fastest.
void keep_fastest(Device& device, const TuningTask& task, BackendRole role, TuningCare care = {});

/// Stands in for the tuner over repeated preparations of one case, and takes each candidate of each task at least once.
/// That includes tasks that arise while a candidate is built. It does not take every combination.
class VariantCoverage {
 public:
  void keep_next(Device& device, const TuningTask& task, BackendRole role);
  /// Ends a preparation. True if it met candidates that none has taken yet.
  bool start_another();

 private:
  std::map<std::string, std::set<std::size_t>> finished_;  ///< By task: the candidates with nothing left to try.
  std::map<std::string, int> occurrences_;                 ///< Tells equal tasks of one preparation apart.
  std::string path_;                                       ///< The candidates that are being built.
  bool has_more_ = false;
};

}  // namespace bench
