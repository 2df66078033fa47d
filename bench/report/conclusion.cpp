// The report's answer in words.
#include <fmt/format.h>

#include <algorithm>

#include "bench/analysis/standings.hpp"
#include "bench/records/hardware.hpp"
#include "bench/report/ranking_report.hpp"
#include "bench/report/trace_report.hpp"
#include "bench/report/units.hpp"
#include "bench/support/text.hpp"

namespace bench {
namespace {

/// The fastest of the others.
std::size_t rival_in(const Ranking& ranking, const Standing& standing) {
  const std::vector<std::size_t> order = ranking.order(standing);
  return order[0] == ranking.reference ? order[1] : order[0];
}

std::string speed_sentence(const Ranking& ranking, const Standing& standing, const std::string& scope,
                           std::string_view verb) {
  const std::string& reference = ranking.machines[ranking.reference].label;
  const std::vector<std::size_t> order = ranking.order(standing);
  const std::size_t rival = rival_in(ranking, standing);
  const Speed& speed = standing.speeds[rival];
  const std::string& label = ranking.machines[rival].label;
  if (speed.is_tie) return fmt::format("{} and {} tie {}", label, reference, scope);
  if (rival != order[0]) {
    return fmt::format("{} {} the fastest {}; {} reaches {} ({}) its speed", reference, verb, scope, label,
                       format_value(speed.ratio), format_range(speed.ratio));
  }
  const bool is_tied_on_top = order.size() > 2 && speed.ratio.value / standing.speeds[order[1]].ratio.value <=
                                                      margin_between(standing, rival, order[1]);
  return fmt::format("{}{} {} {} ({}) as fast as {} {}", label,
                     is_tied_on_top ? ", which ties with " + ranking.machines[order[1]].label + "," : "", verb,
                     format_value(speed.ratio), format_range(speed.ratio), reference, scope);
}

std::string spread_clause(const Ranking& ranking, std::size_t machine) {
  std::vector<Standing> groups = ranking.groups;
  std::erase_if(groups, [&](const Standing& group) { return !group.speeds[machine].is_known(); });
  if (groups.size() < 2) return {};
  const auto [least, most] =
      std::ranges::minmax_element(groups, {}, [&](const Standing& group) { return group.speeds[machine].ratio.value; });
  if (least->speeds[machine].is_tie && most->speeds[machine].is_tie) return {};
  return fmt::format(", from {} on {} to {} on {}", format_value(least->speeds[machine].ratio), least->name,
                     format_value(most->speeds[machine].ratio), most->name);
}

/// ": 2.10 USD and 2.20 USD a million steps", or nothing if one of the costs is unknown.
std::string cost_clause(const Ranking& ranking, const WorkloadStanding* workload,
                        std::span<const std::size_t> machines) {
  if (workload == nullptr) return {};
  std::vector<std::string> costs;
  for (const std::size_t i : machines) {
    const std::optional<double> cost = cost_of_a_million(ranking, *workload, i);
    if (!cost) return {};
    costs.push_back(money_text(*cost, ranking.machines[i].price.value_or(Price{}).currency));
  }
  return fmt::format(": {} a million {}s", join(costs, " and "), unit_of(workload->workload));
}

std::string money_sentence(const Ranking& ranking, const Standing& standing, const WorkloadStanding* workload) {
  std::vector<std::size_t> priced = ranking.order(standing);
  const auto value = [&](std::size_t i) { return advised_value(ranking, workload, i).value_or(0); };
  std::erase_if(priced, [&](std::size_t i) { return value(i) == 0; });
  if (priced.size() < 2) return {};
  std::ranges::stable_sort(priced, std::greater(), value);
  const double lead = value(priced[0]) / value(priced[1]);
  const std::string& first = ranking.machines[priced[0]].label;
  const std::string& second = ranking.machines[priced[1]].label;
  const bool is_tie = lead <= margin_between(standing, priced[0], priced[1]);
  // Wide ranges can tie costs that are far apart, so a tie gives both.
  const std::string costs = cost_clause(ranking, workload, std::span(priced).first(is_tie ? 2 : 1));
  const bool waited = workload != nullptr && !idle_sentence(workload->workload.recording.value_or(Recording{})).empty();
  const char* opening = waited ? " For the money, if the GPU is kept busy" : " For the money";
  if (is_tie) return fmt::format("{}, {} and {} tie{}.", opening, first, second, costs);
  return fmt::format("{}, {} is best, at {} the speed per price of {}{}.", opening, first, format_ratio(lead), second,
                     costs);
}

std::string ending(const Ranking& ranking, const Standing& standing, const WorkloadStanding* workload) {
  if (!ranking.with_copies || &standing != &ranking.headline()) return money_sentence(ranking, standing, workload);
  return fmt::format(" With copies to and from the host, the GPU's speed is {} ({}) the CPU's.",
                     format_value(ranking.with_copies->ratio), format_range(ranking.with_copies->ratio));
}

std::string fit_sentence(const Ranking& ranking, const WorkloadStanding& standing) {
  std::vector<std::string> too_small;
  for (const Contender& machine : ranking.machines) {
    if (!standing.fits(machine)) too_small.push_back(machine.label);
  }
  if (too_small.empty() || !standing.workload.model) return {};
  return fmt::format("The {} of {} take {}, and do not fit {}. ", standing.workload.model->resident, standing.name,
                     format_bytes(standing.workload.model->resident_bytes), join(too_small, " or "));
}

/// A trace shows only that the model fits the card that recorded it.
std::string memory_sentence(const Ranking& ranking, const Recording& recording) {
  std::vector<std::string> smaller;
  for (const Contender& machine : ranking.machines) {
    if (static_cast<double>(machine.memory_bytes()) < (1 - kMemoryTolerance) * recording.device_bytes)
      smaller.push_back(machine.label);
  }
  if (smaller.empty()) return {};
  return fmt::format(" The model may not fit {}: the trace was recorded with {}, and does not show how much it needs.",
                     join(smaller, " or "), format_bytes(recording.device_bytes));
}

std::string trace_verdict(const Ranking& ranking, const WorkloadStanding& standing, const Recording& recording) {
  const std::size_t shown = ranking.machines.size() == 1 ? 0 : rival_in(ranking, standing);
  const double share = std::min(standing.steps[shown].measured_share, standing.steps[ranking.reference].measured_share);
  const char* verb = share == 0 ? "is estimated to be" : "is predicted to be";
  std::string text = idle_sentence(recording);
  if (!text.empty()) text += " ";
  text += ranking.machines.size() == 1
              ? fmt::format("On {} a step of {} {} {} of work", ranking.machines[0].label, standing.name, verb,
                            time_with_range(standing.steps[0].time))
              : speed_sentence(ranking, standing, "on the work in a step of " + standing.name, verb);
  if (share == 0) return text + ". That is an estimate: none of the step's problems was measured on both.";
  return text + (share < kEnoughMeasured
                     ? fmt::format(". Only {} of that rests on measured problems.", format_percent(share))
                     : ".");
}

std::string workload_verdict(const Ranking& ranking, const WorkloadStanding& standing) {
  if (standing.speeds.empty())
    return fmt::format(
        "No problem of the workload {} was measured on every machine, so it has no verdict. Run bench on each, with "
        "the same --workload and --precision.",
        standing.name);
  if (standing.workload.recording) return trace_verdict(ranking, standing, *standing.workload.recording);
  if (ranking.machines.size() == 1)
    return fmt::format("Only {} was measured, where the workload {} takes {}.", ranking.machines[0].label,
                       standing.name, time_with_range(standing.steps[0].time));
  const double share = standing.steps[ranking.anchor].measured_share;
  std::string scope =
      fmt::format("on {}the workload {}", standing.left_out > 0 ? "the shared part of " : "", standing.name);
  if (share < kEnoughMeasured) {
    const bool has_prices =
        std::ranges::count_if(ranking.machines, &std::optional<Price>::has_value, &Contender::price) > 1;
    scope += fmt::format(", which is only {} of it{}", format_percent(share),
                         has_prices ? ": too little for a verdict on price" : "");
  }
  return speed_sentence(ranking, standing, scope, "is") + ".";
}

std::string overall_verdict(const Ranking& ranking) {
  if (ranking.machines.size() == 1)
    return fmt::format("Only {} was measured, on {}; there is nothing to hold it against.", ranking.machines[0].label,
                       counted(ranking.overall.problems, "problem"));
  if (ranking.overall.speeds.empty()) return "These machines have no measured problem in common.";
  return speed_sentence(ranking, ranking.overall, "over " + counted(ranking.overall.problems, "shared problem"), "is") +
         spread_clause(ranking, rival_in(ranking, ranking.overall)) + "." + ending(ranking, ranking.overall, nullptr);
}

}  // namespace

std::vector<std::string> conclusions_of(const Ranking& ranking) {
  std::vector<std::string> lines;
  if (&ranking.headline() == &ranking.overall) lines.push_back(overall_verdict(ranking));
  for (const WorkloadStanding& standing : ranking.workloads) {
    lines.push_back(fit_sentence(ranking, standing) + workload_verdict(ranking, standing));
    if (!standing.speeds.empty()) lines.back() += ending(ranking, standing, &standing);
    if (standing.workload.recording) lines.back() += memory_sentence(ranking, *standing.workload.recording);
  }
  return lines;
}

std::string conclusion_of(const Ranking& ranking) { return join(conclusions_of(ranking), " "); }

}  // namespace bench
