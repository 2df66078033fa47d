// From a selection to the cases that it names.
#pragma once

#include <string>
#include <vector>

#include "bench/problems/names.hpp"
#include "bench/run/inventory.hpp"
#include "bench/support/patterns.hpp"

namespace bench {

/// What was asked for cannot be done on this machine.
struct Unavailable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Case {
  Problem problem;
  std::string backend;
  std::string implementation;
  BackendKind kind;

  [[nodiscard]] std::string name() const { return problem.name() + "/" + implementation; }
  [[nodiscard]] bool on_gpu() const { return kind.device == DeviceKind::gpu; }
  bool operator==(const Case&) const = default;
};

/// The backend at its best.
inline Case best_case(const Problem& problem, const BackendInfo& backend) {
  return {problem, backend.name, backend.name, backend.kind};
}

/// Every implementation that this build has for the problem.
std::vector<Case> cases_of(const Problem& problem, const Inventory& inventory);

/// The problems that the selection names, or else its suite's. Throws InputError for a bad name.
std::vector<CaseName> selected_problems(const Selection& selection);

/// Each problem's cases that pass the selection, with the own CPU case in fp32 beside any below fp32. `techniques` adds
/// the single-technique implementations. Throws InputError, or Unavailable, where nothing is left.
std::vector<Case> select_cases(const std::vector<CaseName>& problems, const Selection& selection,
                               const Inventory& inventory, bool techniques);

}  // namespace bench
