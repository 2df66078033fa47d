// How much a case's time changed between two runs, and how sure that is. docs/regressions.md gives the reasons.
#pragma once

#include <span>
#include <vector>

#include "bench/analysis/day_spread.hpp"
#include "bench/analysis/interval.hpp"
#include "bench/records/statistics.hpp"

namespace bench {

/// The chance that a whole comparison calls any unchanged case slower. Calls and copies together get as much again.
inline constexpr double kFalseAlarmBudget = 0.005;

/// In nanoseconds. By less than this, a call moves with the core that launches it.
inline constexpr double kLeastCallGrowth = 2000;

/// How the two runs' rounds came about.
enum class Sampling : std::uint8_t {
  separate,     ///< A fresh process a round, and one run after the other.
  alternating,  ///< Likewise, but old and new took turns, so that their rounds pair up.
  one_process,  ///< A foreign file's repetitions, which say little of the next process.
};

struct Method {
  Sampling sampling = Sampling::separate;
  std::optional<double> foreign_noise;  ///< The user's figure, as a share, for the noise between two foreign runs.
  bool same_host = true;                ///< Otherwise the host's part of a GPU's call may differ twofold.
  bool is_newly_crowded = false;        ///< Only the new run's threads shared cores.
  Cards cards;
};

/// Both are measured.
struct CasePair {
  const CaseResult* old = nullptr;
  const CaseResult* now = nullptr;
};

struct Change {
  double old_time = 0;
  double new_time = 0;
  Interval ratio;    ///< New over old. The intervals of one comparison hold together, within the budget.
  double drift = 1;  ///< The part of the ratio that the machine itself may explain.
  double usual = 1;  ///< The ratio of a device time's usual day, where that is faster than the baseline's own.

  [[nodiscard]] double over_usual() const { return ratio.value / usual; }
};

/// Whether the host's other work can slow the case: one on a CPU, or a copy between the host and the GPU.
bool depends_on_host(const CaseResult& result);

/// Such a copy goes through a buffer of the driver's, at the speed of the host's memory.
bool is_pageable_copy(const CaseResult& result);

/// The median round; or the fastest for a case that depends on the host, since there noise only adds time.
double typical_time(const CaseResult& result, TimeOf time = real_time);

/// The median of the rounds' launch probes; nothing in a file without probes.
std::optional<double> launch_probe_of(std::span<const Round> rounds);

/// How much longer a GPU's call may take, as a logarithm, because the host is another or launches more slowly.
double host_drift_of(const CasePair& pair, const Method& method, TimeOf time);

/// One for each pair. The pairs are estimated together: they share the budget, and lend each other their noise.
/// Times other than `real_time` are for cases on a GPU.
std::vector<Change> estimate_changes(std::span<const CasePair> pairs, const Method& method, TimeOf time = real_time);

}  // namespace bench
