// From the options to the machine and the cases to run on it.
#pragma once

#include <vector>

#include "bench/cli/options.hpp"
#include "bench/run/cases.hpp"

namespace bench {

struct Plan {
  Inventory inventory;
  std::vector<Case> cases;
};

/// Where the GPU cannot be used, the doctor's rules give the reason. `with_gpu` looks for it whatever --backend says,
/// since a baseline is found by the whole machine.
Inventory survey_machine(const Options& options, bool with_gpu = false);

/// Finds what the machine has and selects the cases of `problems` on it.
Plan make_plan(const Options& options, const std::vector<CaseName>& problems, bool techniques, bool with_gpu = false);

/// The plan of `bench run`.
Plan make_plan(const Options& options, bool with_gpu = false);

/// Throws Unavailable where the options insist on something that is not there; otherwise warns of it.
void require_backends(const Options& options, const Inventory& inventory);

/// Gives the inventory the baseline's settings, but for what the options name or this machine cannot give.
void inherit_settings(const Options& options, const Context& baseline, Inventory& inventory);

/// Takes over what a run from before an option existed had no choice in, unless the option is named.
void inherit_former_ways(const Options& options, const Context& earlier, Inventory& inventory);

}  // namespace bench
