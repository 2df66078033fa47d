#include "bench/analysis/change.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bench/analysis/student.hpp"
#include "bench/results/statistics.hpp"

namespace bench {
namespace {

// Times are natural logarithms here, so 0.01 is about 1%.
constexpr int kMostBorrowedDegrees = 8;
constexpr double kGpuAllocationNoise = 0.0045;  // Between two runs on different days, beyond what rounds show.
constexpr double kCpuProcessAllowance = 0.22;
constexpr double kGpuProcessAllowance = 0.07;
constexpr double kClearChange = 0.58;  // Under a doubling, which must never pass for noise.
constexpr std::size_t kLeastCasesForDrift = 5;
constexpr double kMostDriftInNoises = 1.5;

struct Evidence {
  double shift = 0;       ///< Of the typical time.
  double mean_shift = 0;  ///< Has to agree, since one lucky round can move the fastest.
  double squares = 0;
  int degrees = 0;
  double weight = 0;  ///< The variance of a shift over that of a round.
  std::optional<double> drift;
};

double sum_of_squares(std::span<const double> values) {
  return std::pow(standard_deviation(values), 2) * static_cast<double>(values.size() - 1);
}

std::optional<double> calibration_shift(const CasePair& pair) {
  const auto is_calibrated = [](const Round& round) { return round.calibration_time.has_value(); };
  if (!std::ranges::all_of(pair.old->rounds, is_calibrated) || !std::ranges::all_of(pair.now->rounds, is_calibrated))
    return std::nullopt;
  const TimeOf calibration = [](const Round& round) { return round.calibration_time.value_or(1); };
  const std::vector<double> old = logarithms(times(*pair.old, calibration));
  const std::vector<double> now = logarithms(times(*pair.now, calibration));
  return std::midpoint(std::ranges::min(now) - std::ranges::min(old), mean(now) - mean(old));
}

Evidence evidence_of(const CasePair& pair, Sampling sampling) {
  const std::vector<double> old = logarithms(times(*pair.old, real_time));
  const std::vector<double> now = logarithms(times(*pair.now, real_time));
  if (sampling == Sampling::alternating) {
    std::vector<double> shifts(std::min(old.size(), now.size()));
    for (std::size_t i = 0; i < shifts.size(); ++i) shifts[i] = now[i] - old[i];
    return {median(shifts),
            mean(shifts),
            sum_of_squares(shifts),
            static_cast<int>(shifts.size()) - 1,
            1 / static_cast<double>(shifts.size()),
            0};
  }
  const bool by_median = sampling == Sampling::one_process || is_gpu_backend(pair.old->backend);
  const double shift = by_median ? median(now) - median(old) : std::ranges::min(now) - std::ranges::min(old);
  return {shift,
          by_median ? shift : mean(now) - mean(old),
          sum_of_squares(old) + sum_of_squares(now),
          static_cast<int>(old.size() + now.size()) - 2,
          1 / static_cast<double>(old.size()) + 1 / static_cast<double>(now.size()),
          by_median ? 0 : calibration_shift(pair)};
}

/// What one device's cases have in common.
struct Pool {
  double variance = 0;
  int degrees = 0;
  double drift = 0;  ///< For cases without a calibration: the common shift, as far as the noise makes it credible.
};

Pool pool_of(std::span<const CasePair> pairs, std::span<const Evidence> evidence, bool on_gpu) {
  Pool pool;
  std::vector<double> variances;
  std::vector<double> shifts;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (is_gpu_backend(pairs[i].old->backend) != on_gpu || evidence[i].degrees == 0) continue;
    variances.push_back(evidence[i].squares / evidence[i].degrees);
    shifts.push_back(evidence[i].shift);
    pool.degrees += evidence[i].degrees;
  }
  if (variances.empty()) return pool;
  pool.variance = median(variances);
  const double most = kMostDriftInNoises * std::sqrt(pool.variance);
  if (shifts.size() >= kLeastCasesForDrift) pool.drift = std::clamp(median(shifts), -most, most);
  return pool;
}

double margin_of(const Evidence& own, const Pool& pool, bool on_gpu, Sampling sampling, double tail) {
  const int borrowed = std::min(kMostBorrowedDegrees, pool.degrees - own.degrees);
  const int degrees = own.degrees + borrowed;
  const double allowance = on_gpu ? kGpuProcessAllowance : kCpuProcessAllowance;
  if (degrees == 0) return allowance;
  const double error = std::sqrt((own.squares + borrowed * pool.variance) / degrees * own.weight);
  const double margin = student_quantile(tail, degrees) * error;
  if (sampling == Sampling::one_process) return std::hypot(margin, allowance);
  if (!on_gpu || sampling == Sampling::alternating) return margin;
  return std::hypot(margin, student_quantile(tail, std::numeric_limits<int>::max()) * kGpuAllocationNoise);
}

}  // namespace

double typical_time(const CaseResult& result) {
  const std::vector<double> values = times(result, real_time);
  return is_gpu_backend(result.backend) ? median(values) : std::ranges::min(values);
}

std::vector<Change> estimate_changes(std::span<const CasePair> pairs, Sampling sampling) {
  std::vector<Evidence> evidence;
  evidence.reserve(pairs.size());
  for (const CasePair& pair : pairs) evidence.push_back(evidence_of(pair, sampling));
  const Pool cpu = pool_of(pairs, evidence, false);
  const Pool gpu = pool_of(pairs, evidence, true);

  std::vector<Change> changes;
  changes.reserve(pairs.size());
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const Evidence& own = evidence[i];
    const bool on_gpu = is_gpu_backend(pairs[i].old->backend);
    const Pool& pool = on_gpu ? gpu : cpu;
    const double margin = margin_of(own, pool, on_gpu, sampling, kFalseAlarmBudget / static_cast<double>(pairs.size()));
    // Drift widens the interval and never moves the ratio, since cases feel it to different degrees.
    const double drift = own.drift.value_or(pool.drift);
    const double below = std::max(0.0, own.shift - own.mean_shift) + margin + std::max(0.0, drift);
    const double above = std::max(0.0, own.mean_shift - own.shift) + margin + std::max(0.0, -drift);
    const double old_time =
        sampling == Sampling::separate ? typical_time(*pairs[i].old) : median(times(*pairs[i].old, real_time));
    const double ratio = std::exp(own.shift);
    changes.push_back(
        {old_time,
         old_time * ratio,
         {ratio, ratio / std::exp(std::min(below, kClearChange)), ratio * std::exp(std::min(above, kClearChange))},
         std::exp(drift)});
  }
  return changes;
}

}  // namespace bench
