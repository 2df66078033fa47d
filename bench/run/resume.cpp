#include "bench/run/resume.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bench/records/hardware.hpp"
#include "bench/support/text.hpp"
#include "kernels/sdk/errors.hpp"

namespace bench {
namespace {

std::vector<std::string> differences(const Context& old, const Context& now) {
  std::vector<std::string> names;
  const auto note = [&](const std::string& name, bool same) {
    if (!same) names.push_back(name);
  };
  note("the selection", old.selection == now.selection);
  for (const Setting& setting : all_settings())
    note(setting.option(), !setting.binds_resume || !setting.differs(old.settings, now.settings));
  note("the CPU", same_cpu(old.machine, now.machine));
  note("the GPU", same_gpu(old.machine, now.machine) && card_change(old.machine, now.machine).empty());
  note("the libraries' versions", old.machine.libraries == now.machine.libraries);
  const auto note_values = [&](const char* what, const std::string& before, const std::string& after) {
    note(fmt::format("{} ({} before, {} now)", what, before, after), before == after);
  };
  note_values("the commit", old.commit, now.commit);
  note_values("the host", old.host_name, now.host_name);
  if (old.machine.gpu && now.machine.gpu) note_values("the driver", old.machine.gpu->driver, now.machine.gpu->driver);
  note("the variables that steer the libraries", old.machine.environment == now.machine.environment);
  return names;
}

}  // namespace

void carry_on(const Result& earlier, Result& result) {
  if (const auto differing = differences(earlier.context, result.context); !differing.empty()) {
    throw InputError("cannot resume: the earlier run differs in " + join(differing, ", ") +
                     "; repeat its command, or name another --out");
  }
  result.context.date = earlier.context.date;
  for (const CaseResult& old : earlier.cases) {
    const auto now = std::ranges::find(result.cases, old.name, &CaseResult::name);
    if (now == result.cases.end()) {
      result.cases.push_back(old);  // Another build's case: nothing measured is dropped.
    } else if (old.status == Status::measured || old.status == Status::wrong) {
      *now = old;
    }
  }
}

}  // namespace bench
