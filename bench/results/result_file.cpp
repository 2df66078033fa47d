#include "bench/results/result_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "bench/results/files.hpp"
#include "bench/results/json_fields.hpp"
#include "bench/results/statistics.hpp"
#include "kernels/api/text.hpp"

namespace bench {
namespace {

constexpr int kDeepestNesting = 64;

void context_fields(Context& context, auto field) {
  auto& machine = context.machine;
  field("date", context.date);
  field("host_name", context.host_name);
  field("num_cpus", machine.cpu.logical_cpus);
  field("mhz_per_cpu", machine.cpu.mhz);
  field("cpu_scaling_enabled", machine.cpu.scaling_enabled);
  field("caches", machine.cpu.caches);
  field("load_avg", context.load_average);
  field("library_build_type", context.build_type);
  field("version", context.version);
  field("commit", context.commit);
  field("complete", context.complete);
  field("settings", context.settings);
  field("cpu", machine.cpu);
  field("gpu", machine.gpu);
  field("libraries", machine.libraries);
  field("unavailable", machine.unavailable);
  field("environment", machine.environment);
}

void append_rows(const CaseResult& result, std::size_t family, Json& rows) {
  const Json shared{{"name", result.name},
                    {"family_index", family},
                    {"per_family_instance_index", 0},
                    {"run_name", result.name},
                    {"run_type", "iteration"},
                    {"repetitions", result.rounds.size()},
                    {"threads", 1},
                    {"time_unit", "ns"},
                    {"backend", result.backend}};
  for (std::size_t i = 0; i < result.rounds.size(); ++i) {
    Json row = shared;
    row["repetition_index"] = i;
    row.update(Json(result.rounds[i]));
    row.update({{"cpu_time", result.rounds[i].call_time}, {"flops", result.flops}, {"bytes", result.bytes}});
    rows.push_back(std::move(row));
  }
  const auto aggregate = [&](const std::string& name, auto statistic) {
    Json row = shared;
    row.update({{"name", result.name + "_" + name},
                {"run_type", "aggregate"},
                {"aggregate_name", name},
                {"aggregate_unit", name == "cv" ? "percentage" : "time"},
                {"iterations", result.rounds.size()},
                {"real_time", statistic(times(result, real_time))},
                {"cpu_time", statistic(times(result, call_time))}});
    rows.push_back(std::move(row));
  };
  aggregate("mean", mean);
  aggregate("median", median);
  if (result.rounds.size() < 2) return;
  aggregate("stddev", standard_deviation);
  aggregate("cv", [](std::span<const double> values) { return standard_deviation(values) / mean(values); });
}

Json parse_json(std::string_view text) {
  if (trim(text).empty()) throw InputError("it is empty");
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') quoted = !quoted;
    if (quoted && text[i] == '\\') ++i;
    if (quoted) continue;
    if (text[i] == ']' || text[i] == '}') --depth;
    if ((text[i] == '[' || text[i] == '{') && ++depth > kDeepestNesting) {
      throw InputError(fmt::format("it nests more than {} levels deep", kDeepestNesting));
    }
  }
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw InputError(fmt::format("it is {} ({:.200})", depth > 0 ? "cut off before its end" : "not valid JSON",
                                 message.substr(message.find("] ") + 2)));
  }
}

const Json& list_of(const Json& file, const char* key) {
  if (!file.contains(key) || !file[key].is_array()) throw InputError(fmt::format("it has no '{}' list", key));
  return file[key];
}

CaseResult case_of(const Json& row) {
  CaseResult result;
  const FieldReader field{&row};
  field("name", result.name);
  field("backend", result.backend);
  field("reason", result.reason);
  field("flops", result.flops);
  field("bytes", result.bytes);
  if (result.name.empty()) throw InputError("a row has no name");
  return result;
}

std::string text_of(const Json& row, const char* key) {
  std::string text;
  FieldReader{&row}(key, text);
  return text;
}

std::vector<CaseResult> read_cases(const Json& file) {
  std::vector<CaseResult> cases;
  std::unordered_map<std::string, std::size_t> positions;
  for (const Json& row : list_of(file, "benchmarks")) {
    if (text_of(row, "run_type") == "aggregate") continue;
    CaseResult result = case_of(row);
    const auto round = row.get<Round>();
    if (round.real_time <= 0 || round.call_time <= 0 || copy_time(round) <= 0 || text_of(row, "time_unit") != "ns") {
      throw InputError(fmt::format("a row of {} lacks a positive real_time and call_time in ns", result.name));
    }
    const auto [position, is_new] = positions.emplace(result.name, cases.size());
    if (is_new) cases.push_back(std::move(result));
    cases[position->second].rounds.push_back(round);
  }
  for (const Json& row : list_of(file, "unmeasured")) {
    CaseResult& result = cases.emplace_back(case_of(row));
    const auto* status = std::find(kStatusNames.begin() + 1, kStatusNames.end(), text_of(row, "status"));
    if (status == kStatusNames.end()) throw InputError(result.name + " is neither skipped, wrong nor failed");
    result.status = static_cast<Status>(status - kStatusNames.begin());
  }
  return cases;
}

}  // namespace

std::string dump_by_rows(const Json& file) {
  std::vector<std::string> members;
  for (const auto& [key, value] : file.items()) {
    std::vector<std::string> rows;
    if (value.is_array())
      std::ranges::transform(value, std::back_inserter(rows), [](const Json& row) { return dump(row); });
    members.push_back(fmt::format(
        "  {}: {}", dump(key),
        rows.empty() ? join(split(dump(value, 2), "\n"), "\n  ") : "[\n    " + join(rows, ",\n    ") + "\n  ]"));
  }
  return "{\n" + join(members, ",\n") + "\n}\n";
}

Json context_json(Context context) {
  Json json{{"bench_format", kResultFormat}, {"executable", "bench"}};
  context_fields(context, FieldWriter{&json});
  json["settings"].update(Json(context.selection));
  if (!context.machine.gpu) json["gpu"] = nullptr;
  return json;
}

std::string to_json_text(const Result& result) {
  Json rows = Json::array();
  Json unmeasured = Json::array();
  std::size_t family = 0;
  for (const CaseResult& entry : result.cases) {
    if (entry.status != Status::measured) {
      unmeasured.push_back({{"name", entry.name},
                            {"backend", entry.backend},
                            {"status", to_string(entry.status)},
                            {"reason", entry.reason}});
    } else if (!entry.rounds.empty()) {
      append_rows(entry, family++, rows);
    }
  }
  return dump_by_rows({{"context", context_json(result.context)},
                       {"benchmarks", std::move(rows)},
                       {"unmeasured", std::move(unmeasured)}});
}

Result parse_result(std::string_view text) {
  const Json file = parse_json(text);
  if (!file.contains("context") || !file["context"].contains("bench_format")) {
    throw InputError("it is not a result file of bench: it has no context.bench_format");
  }
  const FieldReader field{&file["context"]};
  double format = 0;
  field("bench_format", format);
  if (format != kResultFormat) {
    throw InputError(fmt::format("it has bench_format {}, and this bench reads format {}{}", format, kResultFormat,
                                 format > kResultFormat ? "; use a newer bench" : ""));
  }
  Result result{.cases = read_cases(file)};
  context_fields(result.context, field);
  field("settings", result.context.selection);
  return result;
}

Result read_result(const std::filesystem::path& path) {
  const std::string text = read_text(path);
  try {
    return parse_result(text);
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot read {}: {}", path.string(), error.what()));
  }
}

}  // namespace bench
