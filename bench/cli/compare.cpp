#include "bench/cli/commands.hpp"
#include "bench/cli/common.hpp"
#include "bench/cli/judging.hpp"

namespace bench {

int compare_command(const Options& options) {
  const Thresholds thresholds = load_thresholds(options);
  std::vector<StoredResult> files = read_filtered(options);
  const Result& now = files[1].result;
  const Comparison comparison = compare(files[0].result, now, thresholds);
  if (options.noise && comparison.sampling != Sampling::one_process)
    warn("--noise is for other tools' files; these two have rounds, which show their own noise");
  const auto reproduce = [&](const std::string& name) {
    if (now.context.is_foreign()) return std::string();
    Settings settings = now.context.settings;
    if (settings.threads == now.context.machine.cpu.threads) settings.threads = 0;
    if (settings.isa == now.context.machine.cpu.isa) settings.isa.clear();
    std::vector<std::string> arguments = arguments_of(settings);
    arguments.insert(arguments.begin(), "--problem=" + name);
    return command_line(arguments);
  };
  return deliver_verdicts(options, {&comparison, described(files[0]), described(files[1]), reproduce});
}

}  // namespace bench
