#include "bench/doctor/report.hpp"

#include <fmt/format.h>

#include "bench/doctor/facts_json.hpp"
#include "bench/machine/context.hpp"
#include "bench/report/units.hpp"
#include "bench/support/mapped.hpp"

namespace bench::doctor {
namespace {

std::string name_of(Severity severity) {
  return std::array{"error", "warning", "info"}.at(static_cast<std::size_t>(severity));
}

std::string driver_line(const Facts& facts) {
  if (facts.driver.path.empty()) return "none";
  const std::string& version = facts.nvml.version.empty() ? facts.system.module_version : facts.nvml.version;
  return fmt::format("{}{}, {}", version.empty() ? "version unknown" : version,
                     facts.driver.cuda > 0 ? ", for CUDA up to " + cuda_text(facts.driver.cuda) : "",
                     facts.driver.path);
}

std::string framework_line(const Framework& framework) {
  const char* sight = framework.sees_gpu ? "sees the GPU and fails on it" : "sees no GPU";
  return fmt::format("{} {}: {}", framework.name, framework.version,
                     framework.computes ? "computes on the GPU" : sight);
}

Paragraph inventory_of(const Facts& facts) {
  Paragraph paragraph;
  const auto add = [&](std::string_view what, const std::string& text) {
    paragraph.lines.push_back(fmt::format("{:<9}{}", what, text));
  };
  const BuildFacts& build = facts.build;
  add("bench",
      fmt::format("{} ({}), built {}{}", kVersion, kCommit,
                  build.cuda == 0 ? "without CUDA"
                                  : fmt::format("with CUDA {} for {}", cuda_text(build.cuda), build.architectures),
                  build.cudnn == 0 ? "" : ", and cuDNN " + cudnn_text(build.cudnn)));
  for (const Card& card : facts.cards())
    add("GPU", fmt::format("{}, compute capability {:.1f}", card.name, card.capability / 10.0));
  if (facts.cards().empty())
    add("GPU", facts.system.pci_cards == 0 ? "none" : counted(facts.system.pci_cards, "card") + " on the PCI bus");
  add("Driver", driver_line(facts));
  for (const Toolkit& toolkit : facts.toolkits)
    add("Toolkit",
        fmt::format("{}, {}{}", cuda_text(toolkit.cuda), toolkit.compiler, toolkit.is_on_path ? " (on the PATH)" : ""));
  if (facts.toolkits.empty()) add("Toolkit", "none");
  for (const Library& library : facts.libraries)
    add(library.name,
        library.path.empty()
            ? "not loaded"
            : fmt::format("{}, {}", library.version.empty() ? "version unknown" : library.version, library.path));
  for (const Proof& proof : facts.proofs) add("Proof", fmt::format("{} {}", check_outcome(proof.status), proof.name));
  for (const Framework& framework : facts.frameworks) add("Python", framework_line(framework));
  if (facts.python && facts.frameworks.empty())
    add("Python", *facts.python + " has none of PyTorch, JAX and TensorFlow");
  return paragraph;
}

Document document_of(const Facts& facts, const Diagnoses& findings) {
  Document document{inventory_of(facts)};
  for (const Diagnosis& each : findings) {
    document.emplace_back(Paragraph{{fmt::format("{} [{}] {}", name_of(each.severity), each.id, each.message)},
                                    each.severity == Severity::error ? Tone::alarm : Tone::plain,
                                    each.fix});
  }
  const auto count = [&](Severity severity) { return counted(count_of(findings, severity), name_of(severity)); };
  document.emplace_back(
      Paragraph{{fmt::format("{}; {}, {}.", facts.gpu_usable() ? "The GPU is usable" : "No GPU is usable",
                             count(Severity::error), count(Severity::warning))},
                Tone::heading});
  return document;
}

}  // namespace

Output report_of(const Facts& facts, const Diagnoses& findings) {
  const Json rows = mapped(findings, [](const Diagnosis& each) {
    return Json{{"id", each.id}, {"severity", name_of(each.severity)}, {"message", each.message}, {"fix", each.fix}};
  });
  Json known = facts;
  known.erase("files");  // Hundreds, and the findings name those that matter.
  for (std::size_t i = 0; i < facts.proofs.size(); ++i)
    known["proofs"][i]["status"] = check_outcome(facts.proofs[i].status);
  return {document_of(facts, findings), csv_of(rows, "id,severity,message,fix"),
          dump_by_rows({{"gpu_usable", facts.gpu_usable()}, {"findings", rows}, {"facts", std::move(known)}})};
}

}  // namespace bench::doctor
