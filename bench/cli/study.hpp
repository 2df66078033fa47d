// What `claims` and `crossover` share: survey the machine, run the study, store and print its answer.
#pragma once

#include <functional>

#include "bench/cli/common.hpp"
#include "bench/cli/plan.hpp"
#include "bench/cli/result_output.hpp"
#include "bench/experiment/experiment.hpp"
#include "bench/machine/context.hpp"

namespace bench {

inline int run_study(const Options& options,
                     const std::function<Output(const Context&, Experiment&, const NameFilter&)>& study) {
  const NameFilter is_wanted = name_filter(options.selection.filter);
  const Inventory inventory = survey_machine(options);
  require_backends(options, inventory);
  Context context = make_context(options.selection, inventory.settings, inventory.machine);
  context.complete = true;  // An interrupted study writes nothing.
  ResultOutput file(options.out);
  Experiment experiment(inventory);
  const Output output = study(context, experiment, is_wanted);

  const bool stored = file.store(output.json, worth_of(experiment.results(), /*complete=*/true));
  print_one_of(options.format, output);
  return stored ? exit_code(experiment.results()) : kBadInput;
}

}  // namespace bench
