#pragma once

#include <span>
#include <vector>

#include "bench/records/result.hpp"
#include "kernels/sdk/stopwatch.hpp"

namespace bench {

/// On a terminal, a bar with the time left. Elsewhere a line a round, or with `verbose` a line a case.
/// Everything goes to standard error.
class Progress {
 public:
  /// Watches `results` as they fill.
  Progress(std::span<const CaseResult> results, int rounds, bool verbose);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void begin(std::size_t index, int round);
  void end(std::size_t index);

 private:
  [[nodiscard]] double seconds_left() const;

  std::span<const CaseResult> results_;
  int rounds_;
  bool verbose_;
  bool draws_bar_;
  int announced_round_ = -1;
  std::vector<double> last_seconds_;  ///< What each case took when it last ran; 0 before that.
  Stopwatch whole_;
  Stopwatch current_;
};

}  // namespace bench
