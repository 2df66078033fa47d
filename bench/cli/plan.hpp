#pragma once

#include <vector>

#include "bench/cli/options.hpp"
#include "bench/run/cases.hpp"

namespace bench {

struct Plan {
  Inventory inventory;
  std::vector<Case> cases;
};

/// Finds what the machine has and selects the cases of `problems` on it.
inline Plan make_plan(const Options& options, const std::vector<CaseName>& problems, bool techniques) {
  name_filter(options.selection.filter);  // Refuses a bad one before any worker starts.
  std::vector<std::string> wanted = options.selection.backends;
  if (!wanted.empty() && (options.require_gpu || options.all_devices)) wanted.emplace_back(kGpuBackend);
  Inventory inventory = take_inventory(options.settings, wanted, options.verbose);
  std::vector<Case> cases = select_cases(problems, options.selection, inventory, techniques);
  return {std::move(inventory), std::move(cases)};
}

/// The plan of `bench run`.
inline Plan make_plan(const Options& options) {
  const std::string& suite = options.selection.suite;
  return make_plan(options, selected_problems(options.selection), suite == "full" || suite == "edge");
}

}  // namespace bench
