#include <fmt/format.h>

#include <algorithm>

#include "bench/doctor/rules.hpp"
#include "bench/support/system_files.hpp"
#include "bench/support/text.hpp"
#include "kernels/sdk/errors.hpp"

namespace bench::doctor {
namespace {

/// The first CUDA that compiles for the card; 0 for one that came after all that are known here.
int first_cuda_for(int capability) {
  static const std::map<int, int> blackwell{{100, 12080}, {103, 12090}, {110, 13000}, {120, 12080}, {121, 12090}};
  if (capability < 100) return 12000;
  return blackwell.contains(capability) ? blackwell.at(capability) : 0;
}

/// Code for x.y runs on the later cards of x.
bool has_code_for(const BuildFacts& build, int capability) {
  return std::ranges::any_of(split(build.architectures, ","), [&](const std::string& name) {
    const auto built = static_cast<int>(leading_number(name).value_or(0));
    return built / 10 == capability / 10 && built <= capability;
  });
}

Diagnosis missing_code(const Facts& facts, const Card& card, const Proof* failure) {
  const int needed = first_cuda_for(card.capability);
  const bool needs_newer_toolkit = needed == 0 || needed > facts.build.cuda;
  std::string message = fmt::format("bench was built for the architectures {}, and {} has compute capability {:.1f}. ",
                                    facts.build.architectures, card.name, card.capability / 10.0);
  message += failure == nullptr ? "The driver compiles its kernels at each first use, and they may be slower."
                                : "Only the libraries can run: " + split(failure->reason, ";").front() + ".";
  std::string fix = fmt::format("BENCH_CMAKE_ARGS=-DBENCH_CUDA_ARCHITECTURES={} scripts/run doctor", card.capability);
  if (needs_newer_toolkit) {
    const std::string toolkit = needed == 0 ? "a newer CUDA" : "CUDA " + cuda_text(needed) + " or newer";
    message += fmt::format(" The card needs {}, and this build has {}.", toolkit, cuda_text(facts.build.cuda));
    fix += "  # with " + toolkit + ", in a new BENCH_BUILD_DIR";
  }
  return {failure == nullptr ? "gpu-too-new" : "no-kernel-image",
          failure == nullptr ? Severity::warning : Severity::error, message, fix};
}

}  // namespace

void build_rules(const Facts& facts, Diagnoses& found) {
  if (!facts.build.cpu_trouble.empty()) {
    found.push_back({"module-missing", Severity::error,
                     fmt::format("bench cannot measure the CPU: {}.", facts.build.cpu_trouble),
                     "unset BENCH_MODULE_DIR; scripts/run doctor  # or install bench again"});
  }
  const auto failure = std::ranges::find_if(facts.proofs, [](const Proof& proof) {
    return proof.backend == "cuda" && proof.reason.find(kNoCodeForCard) != std::string::npos;
  });
  const std::vector<Card>& cards = facts.cards();
  const int oldest = static_cast<int>(leading_number(facts.build.architectures).value_or(0));
  const auto unserved = std::ranges::find_if(
      cards, [&](const Card& card) { return card.capability > 0 && !has_code_for(facts.build, card.capability); });
  if (failure != facts.proofs.end() && !cards.empty()) {
    found.push_back(missing_code(facts, unserved == cards.end() ? cards.front() : *unserved, &*failure));
  } else if (facts.build.cuda > 0 && unserved != cards.end() && unserved->capability > oldest) {
    found.push_back(missing_code(facts, *unserved, nullptr));
  }
}

}  // namespace bench::doctor
