#include "bench/cli/candidates.hpp"

#include <fmt/format.h>

#include "bench/analysis/candidate.hpp"
#include "bench/analysis/parts.hpp"
#include "bench/analysis/unmeasured_card.hpp"
#include "bench/cli/common.hpp"
#include "bench/import/load_workload.hpp"
#include "bench/import/read_datasheets.hpp"
#include "bench/support/files.hpp"
#include "bench/support/installation.hpp"
#include "bench/support/mapped.hpp"
#include "bench/support/text.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

/// The runs of a published machine, or else the operand itself. Where two have a case, the first counts.
std::vector<std::string> files_of(const std::string& operand, bool prefers_cold) {
  std::error_code ignored;
  if (fs::is_regular_file(operand, ignored) || operand.find_first_of("/.") != std::string::npos) return {operand};
  std::vector<std::string> runs{"standard", "models", "tables", "sustained"};
  runs.insert(prefers_cold ? runs.begin() : runs.end(), "workloads");
  std::vector<std::string> files;
  for (const std::string& run : runs) {
    if (const fs::path path = published_folder() / lower_case(operand) / (run + ".json"); fs::exists(path, ignored))
      files.push_back(path);
  }
  return files.empty() ? std::vector{operand} : files;
}

void add_cards(const Options& options, Candidates& candidates) {
  const auto measures_a_gpu = [](const StoredResult& each) {
    return each.result.context.settings.sustain == 0 && !usual_backends(each.result, DeviceKind::gpu).empty();
  };
  for (const std::string& path : options.cards) {
    const auto [cards, unused_columns] = parse_file(path, parse_datasheets);
    if (!unused_columns.empty()) warn(path + ": these columns are not used: " + join(unused_columns, ", "));
    for (const Datasheet& card : cards) {
      const auto measured = std::ranges::find_if(candidates.results, measures_a_gpu);
      if (measured == candidates.results.end())
        throw InputError("--card scales a measured GPU's times; add its file, or h100");
      candidates.names.emplace_back(card.name, candidates.results.size());
      if (cards.size() == 1) candidates.names.emplace_back(path, candidates.results.size());
      candidates.results.push_back({path, estimated_result(card, measured->result)});
    }
  }
}

}  // namespace

void require_own_results(std::span<const StoredResult> files) {
  for (const StoredResult& file : files) {
    if (file.result.context.is_foreign())
      throw InputError(
          fmt::format("{} is {}, which does not describe its machine; `bench show` and `bench compare` take it",
                      file.path, file.result.context.origin));
  }
}

std::size_t Candidates::place_of(const std::string& option, const std::string& name) const {
  std::set<std::size_t> namesakes;
  for (const auto& [given, place] : names) {
    std::error_code ignored;
    if (given == name || fs::equivalent(name, given, ignored)) return place;
    if (fs::path(given).filename() == name || fs::path(given).stem() == name || lower_case(given) == lower_case(name))
      namesakes.insert(place);
  }
  if (namesakes.size() == 1) return *namesakes.begin();
  throw InputError(fmt::format("{} names {}, which is not one of the files; did you mean {}?", option, name,
                               nearest(name, mapped(names, [](const auto& each) { return each.first; }))));
}

Candidates read_candidates(const Options& options) {
  const auto by_operand = mapped(
      options.files, [&](const std::string& operand) { return files_of(operand, options.settings.cache == "cold"); });
  Options expanded = options;
  expanded.files.clear();
  for (const std::vector<std::string>& files : by_operand)
    expanded.files.insert(expanded.files.end(), files.begin(), files.end());
  std::vector<StoredResult> read = read_filtered(expanded);
  require_own_results(read);

  Candidates candidates;
  auto next = read.begin();
  for (std::size_t i = 0; i < by_operand.size(); ++i) {
    const std::size_t first = candidates.results.size();
    candidates.names.emplace_back(options.files[i], first);
    for (const std::string& path : by_operand[i]) {
      StoredResult& file = *next++;
      // A published machine's workloads are there to be asked for.
      if (path != options.files[i]) file.result.context.selection.workloads.clear();
      for (Workload& workload : file.result.context.selection.workloads) count_work(workload);
      const bool is_sustained = file.result.context.settings.sustain > 0;
      if (path != options.files[i]) file.path = options.files[i] + (is_sustained ? "/sustained" : "");
      if (is_sustained || first == candidates.results.size()) {
        candidates.results.push_back(std::move(file));
      } else {
        add_part(candidates.results[first], std::move(file));
      }
    }
  }
  const std::vector<std::size_t> places = join_parts(candidates.results);
  for (auto& [name, place] : candidates.names) {
    place = places[place];
    if (const std::string& whole = candidates.results[place].path; whole != name)
      candidates.joined.push_back(fmt::format("{} is from the same machine as {}, and is shown with it.", name, whole));
  }
  add_cards(options, candidates);
  return candidates;
}

std::vector<StoredResult> read_published() {
  Options options;
  options.settings.cache = "cold";
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(published_folder(), ignored)) {
    if (fs::exists(entry.path() / "workloads.json", ignored)) options.files.push_back(entry.path().filename());
  }
  if (options.files.empty()) return {};
  std::vector<StoredResult> results = read_candidates(options).results;
  std::erase_if(results, [](const StoredResult& each) { return each.result.context.settings.sustain > 0; });
  return results;
}

}  // namespace bench
