#include "bench/analysis/baselines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <ranges>
#include <tuple>

#include "bench/analysis/learning.hpp"
#include "bench/records/hardware.hpp"
#include "bench/support/patterns.hpp"
#include "bench/support/text.hpp"
#include "kernels/sdk/errors.hpp"

namespace bench {
namespace {

bool has_cases(const Result& result, bool on_gpu) {
  return std::ranges::any_of(
      result.cases, [&](const CaseResult& entry) { return !entry.rounds.empty() && entry.on_gpu() == on_gpu; });
}

/// Of those that fit, the nearest to the machine, and then the newest.
const StoredResult* best_of(std::span<const StoredResult> stored, const Machine& machine, const auto& fits) {
  const auto rank = [&](const StoredResult& each) {
    const Context& context = each.result.context;
    return std::tuple(same_hardware(context.machine, machine), same_gpu(context.machine, machine),
                      same_cpu(context.machine, machine), context.date);
  };
  auto fitting = std::views::filter(
      stored, [&](const auto& each) { return !each.result.context.is_foreign() && fits(each.result); });
  return fitting.empty() ? nullptr : &*std::ranges::max_element(fitting, {}, rank);
}

/// Marks a case that moves under another context.
CaseResult carried_over(CaseResult entry, const Context& from, const Context& to) {
  const Software software = entry.software.value_or(software_of(from));
  entry.software = software_changes(software, software_of(to)).empty() ? std::nullopt : std::optional(software);
  return entry;
}

StoredResult combined(const StoredResult& for_gpu, const StoredResult& for_cpu) {
  StoredResult both{for_gpu.path + " and " + for_cpu.path, for_gpu.result};
  Context& context = both.result.context;
  const Context& donor = for_cpu.result.context;
  context.machine.cpu = donor.machine.cpu;
  for (const Setting& setting : all_settings()) {
    if (!setting.affects(/*on_gpu=*/true)) setting.copy(donor.settings, context.settings);
  }
  std::erase_if(both.result.cases, [](const CaseResult& entry) { return !entry.on_gpu(); });
  for (const CaseResult& entry : for_cpu.result.cases) {
    if (!entry.on_gpu()) both.result.cases.push_back(carried_over(entry, donor, context));
  }
  return both;
}

/// Runs with a noted difference can be compared, but a check measures all of a baseline's cases one way.
std::string why_not_one_file(const Context& earlier, const Context& fresh, bool on_gpu) {
  const std::string why = first_difference(earlier.settings, fresh.settings, on_gpu, Setting::Difference::noted);
  return why.empty() ? why_not_comparable(earlier, fresh, on_gpu) : why;
}

std::string slug(std::string_view text) {
  constexpr std::size_t kLongest = 80;
  const std::string plain = lower_case(plain_model(text)).substr(0, kLongest);
  return substituted(substituted(plain, "[^[:alnum:]]+", "-"), "^-|-$", "");
}

}  // namespace

const StoredResult* own_baseline(std::span<const StoredResult> stored, const Machine& machine) {
  return best_of(stored, machine, [&](const Result& result) { return same_hardware(result.context.machine, machine); });
}

std::optional<StoredResult> fitting_baseline(std::span<const StoredResult> stored, const Machine& machine) {
  const StoredResult* for_gpu = best_of(stored, machine, [&](const Result& result) {
    return machine.gpu && same_card(result.context.machine, machine) && has_cases(result, true);
  });
  const StoredResult* for_cpu = best_of(stored, machine, [&](const Result& result) {
    const Settings& settings = result.context.settings;
    const Settings& wanted = for_gpu == nullptr ? settings : for_gpu->result.context.settings;
    const auto clashes = [&](const Setting& each) {
      return each.difference == Setting::Difference::incomparable && each.bears_on == Setting::Cases::all &&
             each.differs(settings, wanted);
    };
    // Without a GPU, a baseline of GPU cases alone fits too, so that they are reported as missing.
    return same_cpu(result.context.machine, machine) &&
           (has_cases(result, false) || (!machine.gpu && has_cases(result, true))) &&
           std::ranges::none_of(all_settings(), clashes);
  });
  if (for_gpu == nullptr) return for_cpu == nullptr ? std::nullopt : std::optional(*for_cpu);
  const bool is_whole = same_cpu(for_gpu->result.context.machine, machine) && for_gpu == own_baseline(stored, machine);
  return for_cpu == nullptr || for_cpu == for_gpu || is_whole ? *for_gpu : combined(*for_gpu, *for_cpu);
}

Result updated_baseline(const Result& earlier, Result fresh) {
  std::map<std::string, CaseResult*> news;
  for (CaseResult& entry : fresh.cases) news[entry.name] = &entry;
  std::vector<CaseResult> cases;
  for (const CaseResult& entry : earlier.cases) {
    const auto update = news.find(entry.name);
    if (update != news.end() && (update->second->status == Status::measured || entry.rounds.empty())) {
      cases.push_back(*update->second);
      const Software software = entry.software.value_or(software_of(earlier.context));
      if (why_not_one_file(earlier.context, fresh.context, entry.on_gpu()).empty())
        inherit_days(entry, earlier.context, software_changes(software, software_of(fresh.context)).empty(),
                     cases.back());
    } else if (entry.rounds.empty()) {
      cases.push_back(entry);
    } else if (const std::string why = why_not_one_file(earlier.context, fresh.context, entry.on_gpu()); !why.empty()) {
      throw InputError(
          fmt::format("this run does not go with the baseline's other cases, such as {}, since {}; "
                      "--replace drops those, and another --dir keeps both",
                      entry.name, why));
    } else {
      cases.push_back(carried_over(entry, earlier.context, fresh.context));
    }
    if (update != news.end()) news.erase(update);
  }
  std::ranges::copy_if(fresh.cases, std::back_inserter(cases),
                       [&](const CaseResult& entry) { return news.contains(entry.name); });
  fresh.cases = std::move(cases);
  // What this run had no need to load or measure.
  fresh.context.machine.libraries.insert(earlier.context.machine.libraries.begin(),
                                         earlier.context.machine.libraries.end());
  for (const auto& [device, roofs] : earlier.context.roofs)
    fresh.context.roofs.try_emplace(device, roofs)
        .first->second.gflops.insert(roofs.gflops.begin(), roofs.gflops.end());
  return fresh;
}

std::string baseline_name(const Machine& machine) {
  return fmt::format("{}{}-{}t", machine.gpu ? slug(machine.gpu->name) + "_" : "", slug(machine.cpu.model),
                     machine.cpu.threads);
}

}  // namespace bench
