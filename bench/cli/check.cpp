#include "bench/gate/check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bench/analysis/baselines.hpp"
#include "bench/analysis/learning.hpp"
#include "bench/cli/baseline.hpp"
#include "bench/cli/commands.hpp"
#include "bench/cli/common.hpp"
#include "bench/cli/judging.hpp"
#include "bench/cli/plan.hpp"
#include "bench/cli/result_output.hpp"
#include "bench/import/read_result.hpp"
#include "bench/machine/context.hpp"
#include "bench/records/hardware.hpp"
#include "bench/records/name_parts.hpp"
#include "bench/records/result_file.hpp"
#include "bench/support/interruption.hpp"
#include "kernels/sdk/errors.hpp"

namespace bench {
namespace {

/// A check with what it was held against.
struct Outcome {
  Checked checked;
  std::string old_name;
  std::string saved_baseline;
};

/// Nothing if there is none, and one is to be saved.
std::optional<StoredResult> find_baseline(const Options& options, const Machine& machine,
                                          std::span<const StoredResult> nights) {
  const ResultFolder folder = read_baselines(options);
  if (std::optional<StoredResult> found = fitting_baseline(folder.results, machine)) return found;
  if (!folder.unreadable.empty())
    throw InputError("no readable baseline fits this machine; " + folder.unreadable.front());
  // A baseline that is lost every night would be saved every night, and nothing would ever be judged.
  const auto earlier = std::ranges::find_if(nights, [&](const StoredResult& night) {
    return night.result.context.complete && exit_code(night.result.cases) == kDone &&
           count_measured(night.result) > 0 && same_hardware(night.result.context.machine, machine);
  });
  if (options.or_save && earlier == nights.end()) return std::nullopt;
  throw Unavailable(
      fmt::format("no baseline in {} fits this machine ({}; {}){}; `bench baseline save` stores one", options.dir,
                  cpu_description(machine), machine.gpu ? gpu_description(machine) : "no GPU",
                  options.or_save ? ", although " + earlier->path + " shows that this is not its first night" : ""));
}

Outcome save_first_baseline(const Options& options, const Thresholds& thresholds) {
  auto [path, result] = save_baseline(options);
  Comparison comparison = compare({result.context}, result, thresholds);
  return {{std::move(result), std::move(comparison)}, "none", std::move(path)};
}

bool names_problems(const Options& options) {
  return options.named.contains("--suite") || !options.selection.problems.empty();
}

/// Leaves the baseline with the cases that the options select, whether or not this build still has them.
void narrow(const Options& options, std::span<const Case> selected, Result& baseline) {
  const NameFilter passes = name_filter(options.selection.filter);
  std::set<std::string> planned;
  for (const Case& each : selected) planned.insert(each.name());
  std::set<std::string> wanted;
  for (const CaseName& name : names_problems(options) ? selected_problems(options.selection) : std::vector<CaseName>{})
    wanted.insert(name.problem.name() + (name.implementation.empty() ? "" : "/" + name.implementation));
  const auto is_wanted = [&](const CaseResult& entry) {
    const bool comes_with_problem = last_part(entry.name) == entry.backend || entry.kind().role == BackendRole::user;
    return wanted.contains(entry.name) || (comes_with_problem && wanted.contains(problem_of(entry.name)));
  };
  const std::vector<std::string>& backends = options.selection.backends;
  std::erase_if(baseline.cases, [&](const CaseResult& entry) {
    if (planned.contains(entry.name)) return false;
    // Rows that a framework timed are not for bench to measure.
    return (entry.kind().role == BackendRole::framework && !baseline.context.is_foreign()) || !passes(entry.name) ||
           (names_problems(options) && !is_wanted(entry)) ||
           (!backends.empty() && std::ranges::count(backends, entry.backend) == 0);
  });
}

/// The baseline's measured cases, as far as this build knows their names.
std::vector<Case> cases_in(const Result& baseline, const Inventory& inventory) {
  std::vector<Case> cases;
  for (const CaseResult& entry : baseline.cases) {
    try {
      const CaseName name = parse_case(entry.name);
      const BackendInfo* backend = inventory.find(backend_of(name.implementation));
      if (!entry.rounds.empty() && backend != nullptr)
        cases.push_back({name.problem, backend->name, name.implementation, backend->kind});
    } catch (const InputError&) {
      continue;  // The comparison reports it as missing.
    }
  }
  return cases;
}

Outcome against_baseline(const Options& options, const Thresholds& thresholds) {
  std::optional<StoredResult> named;
  if (!options.baseline.empty()) named = StoredResult{options.baseline, read_result(options.baseline)};
  Plan plan = names_problems(options) ? make_plan(options, /*with_gpu=*/true)
                                      : Plan{survey_machine(options, /*with_gpu=*/true)};
  Inventory& inventory = plan.inventory;
  require_backends(options, inventory);
  const auto nights = options.history.empty() ? std::vector<StoredResult>() : read_nights({&options.history, 1});
  if (!named) named = find_baseline(options, inventory.machine, nights);
  if (!named) return save_first_baseline(options, thresholds);
  StoredResult& baseline = *named;
  narrow(options, plan.cases, baseline.result);
  learn_days(baseline.result, nights, thresholds);
  if (!names_problems(options) && baseline.result.cases.empty())
    throw InputError("the selection matches no case of " + baseline.path);
  if (!names_problems(options)) plan.cases = cases_in(baseline.result, inventory);

  inherit_settings(options, baseline.result.context, inventory);
  const Context context = make_context(options.selection, inventory.settings, inventory.machine);
  // Measuring cannot make these comparable.
  std::erase_if(plan.cases, [&](const Case& each) {
    return !why_not_comparable(baseline.result.context, context, each.on_gpu()).empty() &&
           !inventory.machine.unavailable.contains(each.backend) &&
           std::ranges::count(baseline.result.cases, each.name(), &CaseResult::name) > 0;
  });
  return {check_against_baseline(baseline.result, context, inventory, plan.cases, thresholds), described(baseline)};
}

Outcome against_build(const Options& options, const Thresholds& thresholds) {
  if (!options.baseline.empty()) throw InputError("--against and --baseline do not go together");
  require_backends(options, make_plan(options).inventory);
  return {check_against_build(options.against, options.selection, options.settings, thresholds), options.against};
}

Outcome measure_and_judge(const Options& options) {
  try {
    const Thresholds thresholds = load_thresholds(options);
    return options.against.empty() ? against_baseline(options, thresholds) : against_build(options, thresholds);
  } catch (const std::runtime_error& error) {
    if (!options.junit.empty()) try_to_store(options.junit, junit_of_refusal(error.what()));
    throw;
  }
}

}  // namespace

int check_command(const Options& options) {
  ResultOutput output(options.out);
  const auto [checked, old_name, saved_baseline] = measure_and_judge(options);
  const Result& result = checked.result;
  const bool stored = output.store(to_json_text(result), worth_of(result.cases, result.context.complete));
  if (stop_signal() != 0) throw Interrupted{};

  const auto reproduce = [&](const std::string& name) {
    std::vector<std::string> arguments{"check", "--problem=" + name};
    for (const auto& [option, value] : {std::pair{"--dir", options.dir},
                                        {"--baseline", options.baseline},
                                        {"--against", options.against},
                                        {"--history", options.history},
                                        {"--thresholds", options.thresholds},
                                        {"--threshold", fmt::format("{:g}", 100 * options.threshold.value_or(0))}}) {
      if (options.named.contains(option)) arguments.push_back(fmt::format("{}={}", option, value));
    }
    for (const std::string& file : options.selection.plugins) arguments.push_back("--plugin=" + file);
    std::ranges::move(arguments_of(options.settings), std::back_inserter(arguments));
    return command_line(arguments);
  };
  const int code = deliver_verdicts(options, {.comparison = &checked.comparison,
                                              .old_name = old_name,
                                              .new_name = fmt::format("this build ({})", result.context.commit),
                                              .reproduce = reproduce,
                                              .saved_baseline = saved_baseline});
  return stored || code != kDone ? code : kBadInput;
}

}  // namespace bench
