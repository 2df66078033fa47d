#include "bench/import/read_result.hpp"

#include <boost/regex.hpp>

#include <algorithm>
#include <atomic>
#include <thread>

#include "bench/import/case_collector.hpp"
#include "bench/import/json_rows.hpp"
#include "bench/import/readers.hpp"
#include "bench/support/files.hpp"
#include "bench/support/text.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

ResultFolder read_each(std::span<const std::string> paths, Trimmer trim_result = nullptr) {
  constexpr std::size_t kMostThreads = 4;  // Each holds a whole file.
  std::vector<StoredResult> results(paths.size());
  std::vector<std::string> errors(paths.size());
  std::atomic<std::size_t> next = 0;
  const auto read_some = [&] {
    for (std::size_t i = next++; i < paths.size(); i = next++) {
      try {
        results[i] = {paths[i], read_result(paths[i])};
        if (trim_result != nullptr) trim_result(results[i].result);
      } catch (const InputError& error) {
        errors[i] = error.what();
      } catch (const std::bad_alloc&) {
        errors[i] = "cannot read " + paths[i] + ": it does not fit in memory";
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    while (helpers.size() + 1 < std::min(paths.size(), kMostThreads)) helpers.emplace_back(read_some);
    read_some();
  }
  std::erase_if(results, [](const StoredResult& stored) { return stored.path.empty(); });
  std::erase(errors, "");
  return {std::move(results), std::move(errors)};
}

/// "; it seems to be ...", or else what bench does read.
std::string guess_at(std::string_view text) {
  static const std::array<std::pair<boost::regex, const char*>, 5> marks{
      {{boost::regex(R"("states"\s*+:\s*+\{)"), "the JSON of an old nvbench; run a newer one, or use its --csv"},
       {boost::regex("OperationKind"), "the CSV of CUTLASS's profiler"},
       {boost::regex(R"("traceEvents")"), "a profiler's trace"},
       {boost::regex(R"("primaryMetric")"), "JMH's JSON"},
       {boost::regex(R"("exit_codes")"), "hyperfine's JSON"}}};
  const std::string start(text.substr(0, std::size_t{1} << 20));
  for (const auto& [mark, kind] : marks) {
    if (regex_search(start, mark)) return std::string("; it seems to be ") + kind;
  }
  return "; it seems to be another tool's. bench reads its own files, Google Benchmark's and nvbench's JSON and CSV, "
         "and pytest-benchmark's JSON";
}

std::optional<Result> read_any(std::string_view text) {
  if (const auto start = find_json(text); start != std::string_view::npos) return read_json_result(text.substr(start));
  if (std::optional<Result> result = read_nvbench_csv(text)) return result;
  return read_csv_result(text);
}

}  // namespace

Result parse_result(std::string_view text) {
  if (trim(text).empty()) throw InputError("it is empty");
  std::optional<Result> result = read_any(text);
  if (!result) throw InputError("it is not a result file" + guess_at(text));
  if (!result->context.is_foreign()) return std::move(*result);
  if (result->cases.empty()) throw InputError("it has no cases");
  if (std::ranges::all_of(result->cases, [](const CaseResult& entry) { return entry.reason == kNoUsableTime; }))
    throw InputError("no case has a time, a skip or an error in a form that bench knows" + guess_at(text));
  return std::move(*result);
}

Result read_result(const fs::path& path) { return parse_file(path, parse_result); }

std::vector<StoredResult> read_results(std::span<const std::string> paths, Trimmer trim_result) {
  ResultFolder read = read_each(paths, trim_result);
  if (!read.unreadable.empty()) throw InputError(read.unreadable.front());
  return std::move(read.results);
}

std::vector<std::string> result_files_in(const fs::path& folder, bool deep) {
  std::vector<std::string> paths;
  try {
    for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied), end;
         entry != end; ++entry) {
      const bool is_hidden = entry->path().filename().string().starts_with('.');
      if (is_hidden || !deep) entry.disable_recursion_pending();
      if (lower_case(entry->path().extension().string()) == ".json" && !is_hidden && entry->is_regular_file())
        paths.push_back(entry->path());
    }
  } catch (const fs::filesystem_error& error) {
    throw InputError("cannot read the folder " + folder.string() + ": " + error.code().message());
  }
  std::ranges::sort(paths);
  return paths;
}

ResultFolder read_folder(const fs::path& folder, bool deep) { return read_each(result_files_in(folder, deep)); }

ResultFolder read_latest(const fs::path& folder, std::size_t count) {
  std::vector<std::string> paths = result_files_in(folder, true);
  std::error_code ignored;
  std::ranges::stable_sort(paths, {}, [&](const std::string& path) { return fs::last_write_time(path, ignored); });
  return read_each(std::span(paths).last(std::min(count, paths.size())));
}

}  // namespace bench
