#include "bench/problems/suites.hpp"

#include <algorithm>

#include "bench/problems/names.hpp"
#include "kernels/sdk/errors.hpp"

namespace bench {
namespace {

constexpr double kMostRandomFlops = 2e9;
constexpr double kMostRandomBytes = 2e8;
constexpr int kMostMisses = 10'000;

bool includes(Suite suite, Suite member) {
  if (suite == Suite::full) return member != Suite::edge;
  return suite == member || (suite == Suite::standard && member == Suite::quick);
}

/// Not <random>, whose distributions differ between standard libraries.
class Draws {
 public:
  explicit Draws(std::uint64_t seed) : counter_(scramble(seed)) {}

  Index below(std::size_t limit) { return static_cast<Index>(scramble(counter_++) % limit); }

  /// Leans toward small values, and a third of the time toward the multiples of 8 that fast paths ask for.
  Index size(const Key& key) {
    constexpr std::size_t kSteps = 1 << 20;
    const double share = static_cast<double>(below(kSteps)) / kSteps;
    const Index value =
        key.minimum + static_cast<Index>(share * share * static_cast<double>(key.random_limit - key.minimum + 1));
    return key.random_limit >= 64 && aligned_ ? round_up<Index>(value, 8) : value;
  }

  /// With its extensions at their defaults, and no draw spent on them: a seed keeps its shapes as bench gains more.
  Problem problem(const Operation& operation) {
    aligned_ = below(3) == 0;
    Problem drawn{&operation, {}, Precision::fp32};
    for (const Key& key : operation.keys) {
      const Index fallback = key.fallback.value_or(0);
      drawn.values.push_back(key.is_extension ? Extent{fallback, fallback} : value(key));
    }
    return drawn;
  }

  Problem with_extensions(Problem problem) {
    for (const Key& key : problem.operation->keys) {
      if (key.is_extension) problem.values[problem.position(key.name)] = value(key);
    }
    return problem;
  }

 private:
  Extent value(const Key& key) {
    const Index first = key.choices.empty() ? size(key) : below(key.choices.size());
    return {first, key.is_pair ? size(key) : first};
  }

  std::uint64_t counter_;
  bool aligned_ = false;
};

bool is_moderate(const Problem& problem) {
  try {
    tensor_bytes(problem);
  } catch (const InputError&) {
    return false;
  }
  const Work work = problem.operation->work(problem);
  return work.flops <= kMostRandomFlops && work.bytes <= kMostRandomBytes;
}

}  // namespace

std::vector<Problem> suite_problems(Suite suite) {
  std::vector<Problem> problems;
  for (const Operation* operation : operations()) {
    for (const SuiteEntry& entry : operation->suites()) {
      if (!includes(suite, entry.suite)) continue;
      for (const Precision precision : entry.precisions.empty() ? operation->precisions : entry.precisions) {
        Problem problem = parse_problem(operation->name + "/" + entry.sizes + "/" + to_string(precision));
        if (std::ranges::count(problems, problem) == 0) problems.push_back(std::move(problem));
      }
    }
  }
  return problems;
}

std::vector<Problem> random_problems(int count, std::uint64_t seed) {
  std::vector<Problem> problems;
  for (const Operation* operation : operations()) {
    Draws draws(scramble(seed) + operation->order);
    Draws extension_draws(scramble(seed) - operation->order);
    for (int found = 0, misses = 0; found < count; ++misses) {
      if (misses > kMostMisses)
        throw InputError("no random shape suits " + operation->name + "; lower its keys' random_limit");
      const Problem problem = draws.problem(*operation);
      if (!is_moderate(problem)) continue;
      for (const Precision precision : operation->precisions) problems.push_back(problem.with(precision));
      if (const Problem extended = extension_draws.with_extensions(problem);
          extended != problem && is_moderate(extended)) {
        for (const Precision precision : operation->precisions) problems.push_back(extended.with(precision));
      }
      ++found;
      misses = 0;
    }
  }
  return problems;
}

}  // namespace bench
