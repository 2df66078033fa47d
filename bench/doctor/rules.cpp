#include "bench/doctor/rules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bench/report/escape.hpp"
#include "bench/support/text.hpp"

namespace bench::doctor {

std::string pasteable(const std::string& path) {
  std::string quoted = shell_quoted(path);
  for (const std::string name : {"$HOME", "$USER"}) quoted = join(split(quoted, name), fmt::format("'\"{}\"'", name));
  return quoted.starts_with("''\"") ? quoted.substr(2) : quoted;
}

Diagnoses diagnose(const Facts& facts) {
  Diagnoses found = driver_rules(facts);
  build_rules(facts, found);
  library_rules(facts, found);
  const bool is_explained = count_of(found, Severity::error) > 0;
  for (const Proof& proof : facts.proofs) {
    if (proof.status == Status::measured || is_explained) continue;
    found.push_back({"probe-failed", Severity::error,
                     fmt::format("{} is {}: {}.", proof.name, to_string(proof.status), proof.reason),
                     fmt::format("bench verify --verbose --problem={}", proof.name)});
  }
  environment_rules(facts, found);
  framework_rules(facts, found);
  std::ranges::stable_sort(found, {}, &Diagnosis::precedence);
  return found;
}

}  // namespace bench::doctor
