#include "bench/cli/commands.hpp"
#include "bench/cli/common.hpp"
#include "bench/cli/plan.hpp"

namespace bench {

int list_command(const Options& options) {
  const Plan plan = make_plan(options);
  std::string names;
  for (const Case& each : plan.cases) names += each.name() + "\n";
  print(names);
  return kDone;
}

}  // namespace bench
