#include "bench/cli/commands.hpp"
#include "bench/cli/common.hpp"
#include "bench/cli/plan.hpp"
#include "bench/problems/suites.hpp"
#include "bench/report/verify_report.hpp"

namespace bench {
namespace {

std::vector<CaseName> problems_to_verify(const Options& options) {
  const Selection& selection = options.selection;
  std::vector<CaseName> problems;
  const bool is_named = !selection.problems.empty();
  // A filter alone takes the edge shapes and the standard suite, since it may name a size of either.
  const bool takes_edges = !is_named && options.random_shapes == 0 && !options.named.contains("--suite");
  if (takes_edges) problems = selected_problems({.suite = "edge"});
  if (is_named || (options.random_shapes == 0 && (!takes_edges || !selection.filter.empty())))
    std::ranges::move(selected_problems(selection), std::back_inserter(problems));
  for (Problem& problem : random_problems(options.random_shapes, options.settings.seed))
    problems.push_back({std::move(problem)});
  return problems;
}

}  // namespace

int verify_command(const Options& options) {
  const Plan plan = make_plan(options, problems_to_verify(options), true);
  require_backends(options, plan.inventory);
  const std::vector<Job> jobs =
      jobs_for(plan.cases, options.variants ? Task::verify_variants : Task::verify, options.repeats);
  std::vector<CaseResult> results = blank_results(jobs);
  Runner runner(plan.inventory);
  run_rounds(runner, plan.inventory, jobs, 1, results);
  drop_unreached(results);
  print_one_of(options.format, verify_report(results));
  return exit_code(results);
}

}  // namespace bench
