#include "bench/report/output.hpp"

#include <fmt/format.h>

#include "bench/claims/claim.hpp"
#include "bench/report/run_notes.hpp"
#include "bench/report/units.hpp"

namespace bench {
namespace {

Json finding_json(const Finding& finding) {
  Json json{{"id", finding.id},
            {"claimed", or_null(finding.claimed)},
            {"measured", nullptr},
            {"verdict", to_string(finding.verdict)}};
  if (finding.measured) {
    json.update(interval_json("measured", finding.measured->interval()));
    json["straddles"] = finding.is_open;
  }
  if (!finding.remarks.empty()) json["remarks"] = finding.remarks;
  if (!finding.reason.empty()) json["reason"] = finding.reason;
  if (finding.parameters) json.update({{"parameters", *finding.parameters}, {"losses", finding.losses}});
  json.update({{"claim", finding.claim}, {"rule", finding.rule}, {"conditions", finding.conditions}});
  return json;
}

}  // namespace

Output claims_output(const Context& context, const Experiment& experiment, std::span<const Finding> findings) {
  Document document{machine_header(context)};
  Json answers = Json::array();
  for (const Finding& finding : findings) {
    const std::string measured = finding.measured
                                     ? fmt::format("{}, {}.", ratio_with_range(finding.measured), finding.measure)
                                     : fmt::format("nothing ({}).", finding.reason);
    document.emplace_back(Paragraph{
        {fmt::format("{}: {}{}", finding.id, to_string(finding.verdict), finding.is_open ? ", nor ruled out" : "")},
        Tone::heading});
    Paragraph text{{"  Claim: " + finding.claim, "  Measured: " + measured}};
    for (const std::string& remark : finding.remarks) text.lines.push_back("  " + remark);
    text.lines.insert(text.lines.end(), {"  Reproduced when: " + finding.rule, "  Conditions: " + finding.conditions});
    document.emplace_back(std::move(text));
    document.insert(document.end(), finding.evidence.begin(), finding.evidence.end());
    answers.push_back(finding_json(finding));
  }
  Paragraph closing{{kRangeLegend}};
  append_host_state(experiment.results(), closing.lines);
  document.emplace_back(std::move(closing));
  append_unmeasured(experiment.results(), document);
  return {document, csv_of(answers, "id,claimed,measured,low,high,verdict,reason,straddles"),
          experiment.json(context, "claims", answers)};
}

}  // namespace bench
