#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "bench/worker/case_tasks.hpp"
#include "bench/worker/instance.hpp"
#include "bench/worker/tuner.hpp"

namespace bench {

Reply verify_case(const CaseTask& task) {
  VariantCoverage coverage;
  Setup setup = task.setup;
  setup.tries_every_variant = task.request.task == Task::verify_variants;
  if (setup.tries_every_variant)
    setup.tune = [&](const TuningTask& candidates) { coverage.keep_next(*setup.device, candidates, task.role); };
  Reply reply;
  std::set<std::string> checked;
  do {
    const Instance instance(task.implementation, setup, *task.data, task.on_gpu());
    checked.insert(instance.launch().algorithm);
    for (int i = 0; i < task.request.repeats; ++i) {
      instance.poison();
      instance.launch().run();
      reply.round.relative_error = std::max(reply.round.relative_error, instance.check());
    }
  } while (coverage.start_another());
  reply.round.algorithm = checked.size() > 1 ? fmt::format("{} variants", checked.size()) : *checked.begin();
  return reply;
}

}  // namespace bench
