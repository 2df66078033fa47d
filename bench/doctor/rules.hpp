// From facts to findings. Nothing here touches the machine.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "bench/doctor/facts.hpp"

namespace bench::doctor {

enum class Severity : std::uint8_t { error, warning, info };

struct Diagnosis {
  std::string id;
  Severity severity = Severity::info;
  std::string message;  ///< The fault with its evidence.
  std::string fix;      ///< A command to paste, with a comment where it needs one.

  /// Lower comes first. That there is no GPU at all is no fault, but it is the first thing to know.
  [[nodiscard]] std::pair<bool, Severity> precedence() const { return {id != "no-gpu", severity}; }
};
using Diagnoses = std::vector<Diagnosis>;

inline std::size_t count_of(const Diagnoses& found, Severity severity) {
  return std::ranges::count(found, severity, &Diagnosis::severity);
}

/// A path as one word for a shell, which still expands the $HOME and $USER that stand for the user's.
std::string pasteable(const std::string& path);

/// Why the GPU cannot be used, root cause first; empty if the driver offers one that this build can use.
Diagnoses driver_rules(const Facts& facts);
/// What this build of bench lacks, for this machine's cards or in itself.
void build_rules(const Facts& facts, Diagnoses& found);
void library_rules(const Facts& facts, Diagnoses& found);
void environment_rules(const Facts& facts, Diagnoses& found);
void framework_rules(const Facts& facts, Diagnoses& found);

/// All of them, and any failed proof that none explains. Errors come first, and among them the root cause.
Diagnoses diagnose(const Facts& facts);

}  // namespace bench::doctor
