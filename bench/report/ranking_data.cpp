// Machines side by side, for programs.
#include "bench/report/output.hpp"
#include "bench/report/ranking_report.hpp"
#include "bench/support/mapped.hpp"

namespace bench {
namespace {

Json speed_row(const Ranking& ranking, const char* scope, const Standing& standing, std::size_t i) {
  const Contender& machine = ranking.machines[i];
  Json row{{"scope", scope},
           {"name", standing.name},
           {"machine", machine.label},
           {"problems", standing.problems},
           {"speed", nullptr}};
  if (standing.speeds.empty() || !standing.speeds[i].is_known()) return row;
  const Speed& speed = standing.speeds[i];
  row.update(interval_json("speed", speed.ratio));
  row.update({{"tie", speed.is_tie},
              {"price", machine.price ? Json(machine.price->amount) : Json()},
              {"hourly_cost", or_null(machine.hourly_cost)},
              {"speed_per_price", or_null(ranking.value_for_money(i, standing))}});
  return row;
}

Json speed_rows(const Ranking& ranking) {
  Json rows = Json::array();
  for (std::size_t i = 0; i < ranking.machines.size(); ++i) {
    rows.emplace_back(speed_row(ranking, "all", ranking.overall, i))
        .update({{"work_per_joule", or_null(ranking.work_per_joule[i])},
                 {"memory_bytes", ranking.machines[i].memory_bytes()}});
    for (const Standing& group : ranking.groups) rows.push_back(speed_row(ranking, "operation", group, i));
    for (const WorkloadStanding& workload : ranking.workloads) {
      Json& row = rows.emplace_back(speed_row(ranking, "workload", workload, i));
      row["left_out"] = workload.left_out;
      if (workload.speeds.empty() || !workload.speeds[i].is_known()) continue;
      row.update({{"time_ns", workload.steps[i].time.value},
                  {"measured_share", workload.steps[i].measured_share},
                  {"unit", unit_of(workload.workload)},
                  {"units_per_s", or_null(output_a_second(workload, i))},
                  {"cost_of_a_million", or_null(cost_of_a_million(ranking, workload, i))},
                  {"fits", workload.fits(ranking.machines[i])}});
      if (workload.workload.recording) continue;
      for (const WorkloadShare& share : workload.shares[i])
        row["shares"][share.entry.name] = share.time() / total_time(workload.shares[i]);
    }
  }
  return rows;
}

Json prediction_rows(const Ranking& ranking) {
  Json rows = Json::array();
  for (const WorkloadStanding& standing : ranking.workloads) {
    for (std::size_t i = 0; i < standing.steps.size() && standing.workload.recording; ++i) {
      const Prediction& step = standing.steps[i];
      const auto [time, low, high] = step.time.interval();
      rows.push_back({{"workload", standing.name},
                      {"machine", ranking.machines[i].label},
                      {"gpu_us", time / 1e3},
                      {"low_us", low / 1e3},
                      {"high_us", high / 1e3},
                      {"measured_share", step.measured_share},
                      {"scales_recording", step.scales_recording}});
    }
  }
  return rows;
}

Json endurance_rows(const Ranking& ranking) {
  return mapped(ranking.endurance, [&](const Endurance& entry) {
    return Json{{"scope", "sustained"},
                {"name", entry.problem},
                {"machine", ranking.machines[entry.machine].label},
                {"time_ns", entry.time},
                {"share_of_burst", or_null(entry.share_of_burst)},
                {"watts", or_null(entry.watts)},
                {"joules", or_null(entry.joules)}};
  });
}

}  // namespace

std::string RankingReport::json() const {
  Json machines = Json::array();
  for (const Contender& machine : ranking.machines) {
    Json lacks = Json::array();
    for (const std::string& problem : ranking.left_out) {
      if (!machine.timings.of(problem))
        lacks.push_back({{"problem", problem}, {"reason", machine.timings.why_not(problem)}});
    }
    machines.push_back({{"label", machine.label},
                        {"file", machine.stored->path},
                        {"lacks", std::move(lacks)},
                        {"is_estimate", machine.is_estimate()},
                        {"context", context_json(machine.context(), machine.stored->result.cases)}});
  }
  return dump_by_rows({{"conclusion", conclusion_of(ranking)},
                       {"reference", ranking.machines[ranking.reference].label},
                       {"gpu_time", ranking.gpu_time},
                       {"warnings", ranking.warnings},
                       {"machines", std::move(machines)},
                       {"speeds", speed_rows(ranking)},
                       {"predictions", prediction_rows(ranking)},
                       {"sustained", endurance_rows(ranking)},
                       {"left_out", ranking.left_out}});
}

std::string RankingReport::csv() const {
  Json rows = speed_rows(ranking);
  for (Json& row : endurance_rows(ranking)) rows.push_back(std::move(row));
  return csv_of(rows,
                "scope,name,machine,problems,speed,low,high,tie,price,speed_per_price,work_per_joule,memory_bytes,"
                "time_ns,left_out,share_of_burst,watts,joules,hourly_cost,measured_share,unit,units_per_s,"
                "cost_of_a_million,fits");
}

}  // namespace bench
