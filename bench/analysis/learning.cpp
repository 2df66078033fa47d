#include "bench/analysis/learning.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "bench/analysis/day_spread.hpp"
#include "bench/analysis/verdicts.hpp"
#include "bench/records/hardware.hpp"

namespace bench {
namespace {

constexpr double kMostHostRatio = 2;  // Beyond this, another day is no explanation.
constexpr std::size_t kNightsOfALevel = 3;

bool is_within(double ratio, double most) { return ratio <= most && ratio >= 1 / most; }

double most_ratio_of(const CaseResult& result) { return depends_on_host(result) ? kMostHostRatio : kMostDeviceRatio; }

std::optional<double> credible(std::optional<double> ratio) {
  return ratio && is_within(*ratio, kMostHostRatio) ? ratio : std::nullopt;
}

/// What the machine's measured drift explains is allowed for on each day anew.
double beyond_drift(const Change& change) {
  return std::clamp(change.ratio.value / change.drift, std::min(1.0, change.ratio.value),
                    std::max(1.0, change.ratio.value));
}

struct Lesson {
  Day day;
  bool looks_slower = false;
};

/// Without the slow nights that still last, or that lasted: those were regressions.
std::vector<Day> noise_among(std::span<const Lesson> lessons) {
  std::vector<Day> days;
  std::vector<Day> slow;
  for (const Lesson& lesson : lessons) {
    if (lesson.looks_slower) {
      slow.push_back(lesson.day);
      continue;
    }
    if (slow.size() < kNightsOfALevel) days.insert(days.end(), slow.begin(), slow.end());
    slow.clear();
    days.push_back(lesson.day);
  }
  return days;
}

bool is_another_day_of(const Context& baseline, const Context& night, bool on_gpu) {
  return !night.is_foreign() && night.date != baseline.date && (!on_gpu || same_gpu(baseline.machine, night.machine)) &&
         first_difference(baseline.settings, night.settings, on_gpu, Setting::Difference::noted).empty();
}

void keep_latest(std::vector<Day>& days) {
  std::ranges::stable_sort(days, {}, &Day::date);
  if (days.size() > kMostDays) days.erase(days.begin(), days.end() - kMostDays);
}

}  // namespace

Learned learn_days(Result& baseline, std::span<const StoredResult> nights, const Thresholds& thresholds) {
  std::map<std::string, std::vector<Lesson>> lessons;
  std::set<std::string> fitting;
  for (const StoredResult& night : nights) {
    const Context& context = night.result.context;
    for (const Judgement& each : compare(baseline, night.result, thresholds).cases) {
      if (!each.change || !is_another_day_of(baseline.context, context, each.on_gpu)) continue;
      fitting.insert(context.date);
      const auto ratio_of = [](const std::optional<TimeVerdict>& time) {
        return time ? credible(beyond_drift(time->change)) : std::nullopt;
      };
      const Day day{context.date, beyond_drift(*each.change), ratio_of(each.call), ratio_of(each.copy),
                    each.on_gpu ? gpu_id_of(context.machine) : std::nullopt};
      lessons[each.name].push_back(
          {day, each.verdict == Verdict::slower || day.real_time > 1 + each.threshold.value_or(0)});
    }
  }
  std::set<std::string> taught;
  for (CaseResult& entry : baseline.cases) {
    for (const Day& day : noise_among(lessons[entry.name])) {
      if (!is_within(day.real_time, most_ratio_of(entry)) || std::ranges::count(entry.days, day.date, &Day::date) > 0)
        continue;
      entry.days.push_back(day);
      taught.insert(day.date);
    }
    keep_latest(entry.days);
  }
  return {fitting.size(), taught.size()};
}

void inherit_days(const CaseResult& earlier, const Context& earlier_run, bool same_software, CaseResult& fresh) {
  if (earlier.rounds.empty() || fresh.rounds.empty()) return;
  const auto ratio_of = [&](TimeOf time) { return typical_time(earlier, time) / typical_time(fresh, time); };
  const double level = ratio_of(real_time);
  const bool is_same_level = is_within(level, same_software ? most_ratio_of(fresh) : 1 + Thresholds::kDefault);
  fresh.days = earlier.days;
  if (fresh.days.empty() && !is_same_level) return;
  const std::optional<double> on_gpu = fresh.on_gpu() ? std::optional(1.0) : std::nullopt;
  fresh.days.push_back({earlier_run.date, 1, on_gpu, on_gpu, on_gpu ? gpu_id_of(earlier_run.machine) : std::nullopt});
  // At a new level only the days' spread still holds, so they are centred on it. A device time's days reach no
  // further than was seen, so there the new level, which may be of any day, counts as the fastest.
  const double anchor = depends_on_host(earlier) ? std::exp(day_spread_of(earlier, real_time).centre)
                                                 : std::ranges::min(fresh.days, {}, &Day::real_time).real_time;
  const auto rescale = [&](std::optional<double>& ratio, TimeOf time) {
    const double factor = is_same_level ? ratio_of(time) : std::exp(-day_spread_of(earlier, time).centre);
    if (ratio) ratio = credible(*ratio * factor);
  };
  for (Day& day : fresh.days) {
    day.real_time *= is_same_level ? level : 1 / anchor;
    rescale(day.call_time, call_time);
    rescale(day.copy_time, copy_time);
  }
  keep_latest(fresh.days);
}

}  // namespace bench
