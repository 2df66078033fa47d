#include "bench/report/fleet_report.hpp"

#include <fmt/format.h>

#include "bench/report/charts.hpp"
#include "bench/report/html.hpp"
#include "bench/report/output.hpp"
#include "bench/report/ranking_report.hpp"
#include "bench/report/units.hpp"
#include "bench/support/mapped.hpp"
#include "bench/support/text.hpp"

namespace bench {
namespace {

std::vector<std::string> remarks_on(const FleetMember& member) {
  std::vector<std::string> remarks;
  if (!member.faults.empty())
    remarks.push_back(fmt::format("{} wrong or failed, such as {}", member.faults.size(), member.faults.front()));
  for (const auto& [part, speed] : member.slow_parts) remarks.push_back(part + " " + format_value(speed.ratio));
  if (!member.power_note.empty()) remarks.push_back(member.power_note);
  if (!member.software_notes.empty() && (member.is_slow || !member.faults.empty()))
    remarks.push_back("unlike its peers: " + join(member.software_notes, ", "));
  if (!member.stored->result.context.complete) remarks.emplace_back("incomplete");
  return remarks;
}

std::string conclusion_of(const FleetReport& report) {
  std::vector<std::string> slow;
  std::vector<std::string> faulty;
  bool has_peers = false;
  for (const FleetGroup& group : report.groups) {
    for (const FleetMember& member : group.members) {
      if (member.is_slow) slow.push_back(member.label);
      if (!member.faults.empty()) faulty.push_back(member.label);
      has_peers = has_peers || member.speed;
    }
  }
  std::string text =
      has_peers ? "No card or node is slower than its peers." : "No card or node has a peer to be held against.";
  if (!slow.empty()) text = "Slower than their peers: " + join(slow, ", ") + ".";
  if (!faulty.empty()) text += " Wrong or failed cases on: " + join(faulty, ", ") + ".";
  if (report.lost_gpus.empty()) return text;
  return text + " A GPU is missing on: " + join(mapped(report.lost_gpus, &LostGpu::node), ", ") + ".";
}

Document lost_gpu_list(std::span<const LostGpu> lost) {
  const auto line = [](const LostGpu& each) {
    return fmt::format("{} {} ({})", each.node, each.trouble, each.stored->path);
  };
  return lost.empty() ? Document{} : Document{Paragraph{mapped(lost, line), Tone::alarm}};
}

std::string title_of(const FleetGroup& group) { return fmt::format("{} of {}", group.members.size(), group.hardware); }

Table member_table(const FleetGroup& group) {
  Table table{{{"member", false}, {"speed"}, {"interval", false}, {"verdict", false}, {"remarks", false}}};
  for (const FleetMember& member : group.members) {
    const auto ratio = member.speed ? std::optional(member.speed->ratio) : std::nullopt;
    const char* verdict = member.speed ? "keeps up" : "no peer";
    std::vector<std::string> remarks = remarks_on(member);
    if (member.is_slow) remarks.push_back(member.stored->path);
    table.rows.push_back({{member.label, format_value(ratio), format_range(ratio), member.is_slow ? "SLOWER" : verdict,
                           join(remarks, "; ")},
                          member.is_slow ? Tone::alarm : Tone::plain});
  }
  return table;
}

constexpr const char* kMethod =
    "Speed is a geometric mean over the cases, each relative to the median of the member's peers. A GPU's is by "
    "device time; a remark gives the speed of an operation, or of calls from the host, that is slower.";

Json member_rows(std::span<const FleetGroup> groups) {
  Json rows = Json::array();
  for (const FleetGroup& group : groups) {
    for (const FleetMember& member : group.members) {
      Json& row = rows.emplace_back(Json{{"hardware", group.hardware},
                                         {"member", member.label},
                                         {"file", member.stored->path},
                                         {"speed", nullptr},
                                         {"slower", member.is_slow},
                                         {"remarks", remarks_on(member)}});
      if (member.speed) row.update(interval_json("speed", member.speed->ratio));
    }
  }
  return rows;
}

Json lost_gpu_row(const LostGpu& lost) {
  return {{"member", lost.node}, {"file", lost.stored->path}, {"remarks", std::vector{lost.trouble}}};
}

}  // namespace

Document FleetReport::document() const {
  Document document = lost_gpu_list(lost_gpus);
  document.insert(document.begin(), Paragraph{{conclusion_of(*this)}, Tone::heading});
  for (const FleetGroup& group : groups)
    document.insert(document.end(), {Paragraph{{title_of(group)}, Tone::heading}, member_table(group)});
  document.emplace_back(Paragraph{{kMethod}});
  return document;
}

std::string FleetReport::json() const {
  return dump_by_rows({{"conclusion", conclusion_of(*this)},
                       {"members", member_rows(groups)},
                       {"lost_gpus", mapped(lost_gpus, lost_gpu_row)}});
}

std::string FleetReport::csv() const {
  Json rows = member_rows(groups);
  for (const LostGpu& each : lost_gpus) rows.push_back(lost_gpu_row(each));
  return csv_of(rows, "hardware,member,file,speed,low,high,slower,remarks");
}

std::string FleetReport::html() const {
  Page page("bench: fleet");
  page.lead(conclusion_of(*this)).add(lost_gpu_list(lost_gpus)).add({Paragraph{{kMethod}}});
  for (const FleetGroup& group : groups) {
    BarChart chart{"Mean of " + counted(group.cases, "case"), "speed relative to the peers (higher is faster)"};
    for (const FleetMember& member : group.members) {
      if (member.speed)
        chart.bars.push_back({member.label, member.speed->ratio, speed_text(*member.speed), !member.is_slow});
    }
    page.section(title_of(group)).add({member_table(group)});
    if (!chart.bars.empty()) page.figures(std::vector{bar_figure(chart)});
  }
  return page.text();
}

}  // namespace bench
