#include "bench/run/cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "bench/problems/suites.hpp"
#include "bench/records/name_parts.hpp"
#include "bench/support/mapped.hpp"
#include "bench/support/text.hpp"
#include "kernels/sdk/errors.hpp"

namespace bench {
namespace {

bool allows(const Selection& selection, std::string_view backend) {
  return selection.backends.empty() || std::ranges::count(selection.backends, backend) > 0;
}

bool implements(const ImplementationInfo& info, const Problem& problem) {
  const auto is_known = [&](const std::string& key) { return std::ranges::count(info.extensions, key) > 0; };
  return std::ranges::count(info.operations, problem.operation->name) > 0 &&
         std::ranges::count(info.precisions, problem.precision) > 0 &&
         std::ranges::all_of(problem.extensions(), is_known);
}

bool is_named(const Case& each, const CaseName& wanted, bool techniques) {
  return wanted.implementation.empty()
             ? techniques || each.implementation == each.backend || each.kind.role == BackendRole::user
             : each.implementation == wanted.implementation;
}

void require_implementation(const CaseName& wanted, const std::vector<Case>& cases, const Inventory& inventory) {
  if (std::ranges::count(cases, wanted.implementation, &Case::implementation) > 0) return;
  const std::string backend = backend_of(wanted.implementation);
  const auto reason = inventory.machine.unavailable.find(backend);
  if (reason != inventory.machine.unavailable.end() && inventory.find(backend)->implementations.empty()) {
    throw Unavailable(fmt::format("{} is unavailable: {}", backend, reason->second));
  }
  const std::vector<std::string> names = mapped(cases, &Case::implementation);
  throw InputError(fmt::format("for {}: {}", wanted.problem.name(),
                               names.empty() ? "no selected backend has an implementation"
                                             : unknown_word("implementation", wanted.implementation, names)));
}

[[noreturn]] void explain_empty(const std::vector<CaseName>& problems, const Selection& selection,
                                const Inventory& inventory) {
  const auto passes = name_filter(selection.filter);
  std::set<std::string> words;
  for (const BackendInfo& backend : inventory.backends) words.insert(backend.name);
  for (const CaseName& wanted : problems) {
    const std::string name = wanted.problem.name();
    // In the backends' order, so that a missing CPU module is blamed before the GPU's.
    for (const BackendInfo& backend : inventory.backends) {
      const auto reason = inventory.machine.unavailable.find(backend.name);
      if (reason != inventory.machine.unavailable.end() && allows(selection, backend.name) &&
          backend.implementations.empty() && passes(fmt::format("{}/{}", name, backend.name))) {
        throw Unavailable(fmt::format("{} is unavailable: {}", backend.name, reason->second));
      }
    }
    for (const std::string& part : split(name, "/")) words.insert(part);
    words.insert(split(wanted.problem.operation->name, "_").front());
  }
  std::string hint = "`bench list --suite=full` prints every case";
  const auto is_wanted = [&](const Problem& problem) { return passes(problem.name()); };
  const bool takes_standard = selection.problems.empty() && selection.suite == "standard";
  if (takes_standard && !selection.filter.empty() && std::ranges::any_of(suite_problems(Suite::models), is_wanted) &&
      std::ranges::none_of(problems, is_wanted, &CaseName::problem))
    throw InputError("the standard suite has no such case; add --suite=models");
  if (!selection.filter.empty() && !words.contains(lower_case(selection.filter))) {
    hint = fmt::format("did you mean --filter={}? {}",
                       nearest(selection.filter, std::vector(words.begin(), words.end())), hint);
  }
  throw InputError("the selection matches no case; " + hint);
}

/// Sizes in the order of their first mention; within a size, by precision and then as they came.
void group_by_size(std::vector<Case>& cases) {
  std::map<std::string, std::vector<Case>> groups;
  std::vector<std::string> sizes;
  for (Case& each : cases) {
    const auto [group, is_new] = groups.try_emplace(each.problem.with(Precision::fp32).name());
    if (is_new) sizes.push_back(group->first);
    group->second.push_back(std::move(each));
  }
  cases.clear();
  for (const std::string& size : sizes) {
    std::ranges::stable_sort(groups[size], {},
                             [](const Case& each) { return std::pair(each.problem.precision, each.on_gpu()); });
    std::ranges::move(groups[size], std::back_inserter(cases));
  }
}

}  // namespace

std::vector<Case> cases_of(const Problem& problem, const Inventory& inventory) {
  std::vector<Case> cases;
  for (const BackendInfo& backend : inventory.backends) {
    const auto first = std::ssize(cases);
    for (const ImplementationInfo& info : backend.implementations) {
      if (implements(info, problem)) cases.push_back({problem, backend.name, info.name, backend.kind});
    }
    std::ranges::sort(cases.begin() + first, cases.end(), {}, &Case::implementation);
  }
  return cases;
}

std::vector<CaseName> selected_problems(const Selection& selection) {
  if (!selection.problems.empty()) return mapped(selection.problems, parse_case);
  const auto suite = static_cast<Suite>(position_of("suite", selection.suite, kSuiteNames));
  return mapped(suite_problems(suite), [](const Problem& problem) { return CaseName{problem}; });
}

std::vector<Case> select_cases(const std::vector<CaseName>& problems, const Selection& selection,
                               const Inventory& inventory, bool techniques) {
  const auto passes = name_filter(selection.filter);
  std::vector<Case> selected;
  std::set<std::string> names;
  const auto select = [&](const Case& each) {
    if (allows(selection, each.backend) && names.insert(each.name()).second) selected.push_back(each);
  };
  for (const CaseName& wanted : problems) {
    const std::vector<Case> cases = cases_of(wanted.problem, inventory);
    if (!wanted.implementation.empty()) require_implementation(wanted, cases, inventory);
    // A problem that only an absent backend could run still gets its CPU row.
    bool is_selected =
        wanted.implementation.empty() && passes(wanted.problem.name()) && !selection.filter.starts_with('-');
    for (const Case& each : cases) {
      if (!is_named(each, wanted, techniques) || !allows(selection, each.backend) || !passes(each.name())) continue;
      select(each);
      is_selected = true;
    }
    if (!is_selected || !below_fp32(wanted.problem.precision)) continue;
    for (const Case& each : cases_of(wanted.problem.with(Precision::fp32), inventory)) {
      if (!each.on_gpu() && each.implementation == each.backend && each.kind.role != BackendRole::user) select(each);
    }
  }
  if (selected.empty()) explain_empty(problems, selection, inventory);
  group_by_size(selected);
  return selected;
}

}  // namespace bench
