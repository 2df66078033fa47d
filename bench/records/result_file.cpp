#include "bench/records/result_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bench/records/json_fields.hpp"
#include "bench/records/statistics.hpp"
#include "bench/support/text.hpp"

namespace bench {
namespace {

Json backend_fields(const CaseResult& result) {
  Json fields{{"backend", result.backend}};
  if (const auto kind = result.declared)
    fields.update({{"backend_device", to_string(kind->device)}, {"backend_role", to_string(kind->role)}});
  if (!result.card.empty()) fields["card"] = result.card;
  return fields;
}

void append_rows(const CaseResult& result, std::size_t family, Json& rows) {
  Json shared{{"name", result.name},
              {"family_index", family},
              {"per_family_instance_index", 0},
              {"run_name", result.name},
              {"run_type", "iteration"},
              {"repetitions", result.rounds.size()},
              {"threads", 1},
              {"time_unit", "ns"}};
  shared.update(backend_fields(result));
  for (std::size_t i = 0; i < result.rounds.size(); ++i) {
    Json row = shared;
    row["repetition_index"] = i;
    row.update(Json(result.rounds[i]));
    row.update({{"cpu_time", result.rounds[i].call_time}, {"flops", result.flops}, {"bytes", result.bytes}});
    if (result.software && i == 0) row["software"] = *result.software;
    if (!result.days.empty() && i == 0) row["days"] = result.days;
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

Json context_json(Context context, std::span<const CaseResult> cases) {
  Json json{{"bench_format", kResultFormat}, {"executable", "bench"}};
  context_fields(context, FieldWriter{&json});
  json["settings"].update(Json(context.selection));
  if (!context.machine.gpu) json["gpu"] = nullptr;
  if (const std::optional<HostState> host = host_state(cases)) json["host"] = *host;
  return json;
}

std::string to_json_text(const Result& result) {
  Json rows = Json::array();
  Json unmeasured = Json::array();
  std::size_t family = 0;
  for (const CaseResult& entry : result.cases) {
    if (entry.status != Status::measured) {
      unmeasured.push_back({{"name", entry.name}, {"status", to_string(entry.status)}, {"reason", entry.reason}});
      unmeasured.back().update(backend_fields(entry));
    } else if (!entry.rounds.empty()) {
      append_rows(entry, family++, rows);
    }
  }
  return dump_by_rows({{"context", context_json(result.context, result.cases)},
                       {"benchmarks", std::move(rows)},
                       {"unmeasured", std::move(unmeasured)}});
}

}  // namespace bench
