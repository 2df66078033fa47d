
#include "bench/cli/commands.hpp"
#include "bench/cli/common.hpp"
#include "bench/doctor/gather.hpp"
#include "bench/doctor/report.hpp"

namespace bench {

int doctor_command(const Options& options) {
  Settings settings = options.settings;
  if (!options.named.contains("--timeout")) settings.timeout = doctor::kProbeSeconds;
  const doctor::Facts facts = doctor::without_user_names(doctor::gather_facts(settings, options.python));
  const doctor::Diagnoses findings = doctor::diagnose(facts);
  print_one_of(options.format, doctor::report_of(facts, findings));
  if (options.require_gpu && !facts.gpu_usable()) return kUnavailable;
  return doctor::count_of(findings, doctor::Severity::error) > 0 ? kAlarm : kDone;
}

}  // namespace bench
