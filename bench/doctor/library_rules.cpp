#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "bench/doctor/rules.hpp"
#include "bench/support/system_files.hpp"
#include "bench/support/text.hpp"

namespace bench::doctor {
namespace {

using enum Severity;

std::string file_name(const std::string& path) { return std::filesystem::path(path).filename(); }
std::string folder_of(const std::string& path) { return std::filesystem::path(path).parent_path(); }
std::string stem_of(const std::string& path) { return split(file_name(path), ".so").front(); }

/// An error where the GPU is there and the library's proofs did not all pass. Elsewhere it is only a hazard.
Severity severity_for(const Facts& facts, const std::string& library) {
  const bool fails = std::ranges::any_of(facts.proofs, [&](const Proof& proof) {
    return proof.status != Status::measured && proof.backend != "cuda" &&
           lower_case(library).find(proof.backend) != std::string::npos;
  });
  return fails && facts.gpu_usable() ? error : warning;
}

std::string reinstall(const Facts& facts, const Library& library) {
  const int major = facts.build.cuda == 0 ? 13 : facts.build.cuda / 1000;
  return fmt::format("micromamba install -c conda-forge {} cuda-version={}  # or reinstall it as it came",
                     library.name == "cuDNN" ? "cudnn=9" : "libcublas-dev", major);
}

void judge_files(const Facts& facts, Diagnoses& found) {
  std::map<std::string, std::vector<const LibraryFile*>> dangling;  // By folder.
  for (const LibraryFile& file : facts.files) {
    if (!file.is_searched) continue;
    if (file.is_dangling) dangling[folder_of(file.path)].push_back(&file);
    const std::vector<int> named = version_numbers(version_in_name(file.path));
    const std::vector<int> inside = version_numbers(version_in_name(file.soname));
    // The driver's files carry the driver's version, and have the SONAME 1.
    const bool is_drivers = stem_of(file.path) == "libcuda" || stem_of(file.path) == "libnvidia-ml";
    const bool differs = stem_of(file.soname) != stem_of(file.path) ||
                         (!is_drivers && !named.empty() && !inside.empty() && named[0] != inside[0]);
    if (file.soname.empty() || !differs) continue;
    found.push_back(
        {"soname-mismatch", severity_for(facts, file_name(file.path)),
         fmt::format("{} is really {}, by its SONAME. It loads in silence and may then compute wrongly or crash.",
                     file.path, file.soname),
         fmt::format("rm {}  # then install the real {}", pasteable(file.path), file_name(file.path))});
  }
  for (const auto& [folder, links] : dangling) {
    const LibraryFile& first = *links.front();
    found.push_back(
        {"dangling-link", severity_for(facts, file_name(first.path)),
         fmt::format("{} points to {}, which is not there{}. The loader takes another copy in silence, or none.",
                     first.path, first.target,
                     links.size() > 1 ? fmt::format(", and {} more links beside it dangle", links.size() - 1) : ""),
         fmt::format("find {0} -maxdepth 1 -name 'lib*.so*' -xtype l -delete && ldconfig -n {0}", pasteable(folder))});
  }
}

Diagnosis missing(const Facts& facts, const Library& library) {
  std::vector<std::string> evidence;
  std::string fix = reinstall(facts, library);
  for (const LibraryFile& file : facts.files) {
    if (file.is_dangling || !stem_of(file.path).starts_with(stem_of(library.soname))) continue;
    if (file.is_damaged && file.is_searched) evidence.push_back(file.path + " is cut short or no library");
    if (file_name(file.path) != file.soname || stem_of(file.path) != stem_of(library.soname)) continue;
    evidence.push_back(
        fmt::format("there is {}{}", file.path, file.is_searched ? "" : ", where the loader does not look"));
    if (!file.is_searched && file.soname == library.soname)
      fix = fmt::format("export LD_LIBRARY_PATH={}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}",
                        pasteable(folder_of(file.path)));
  }
  evidence.insert(evidence.begin(), library.trouble);
  return {"library-missing", severity_for(facts, library.name),
          fmt::format("{} ({}) does not load: {}.", library.name, library.soname, join(evidence, "; ")), fix};
}

std::vector<std::string> absent_parts(const Facts& facts, const Library& library) {
  std::vector<std::string> absent;
  for (const auto& part : library.parts) {
    const auto is_it = [&](const LibraryFile& file) { return file.target == part.second && file.is_damaged; };
    if (part.second.empty()) absent.push_back(part.first + " is missing");
    if (std::ranges::any_of(facts.files, is_it)) absent.push_back(part.second + " is cut short");
  }
  return absent;
}

/// Parts of another version, or where the names show none, from another folder.
std::vector<std::string> stray_parts(const Library& library) {
  std::vector<std::string> strays;
  const std::string own = version_in_name(library.path);
  for (const auto& [name, path] : library.parts) {
    const std::string version = version_in_name(path);
    const bool both_say = own.find('.') != std::string::npos && version.find('.') != std::string::npos;
    if (!path.empty() && (both_say ? version != own : folder_of(path) != folder_of(library.path)))
      strays.push_back(path);
  }
  return strays;
}

void judge_version(const Facts& facts, const Library& library, Diagnoses& found) {
  const std::vector<int> numbers = version_numbers(library.version);
  if (numbers.size() < 2) return;
  const int minor_version = 100 * numbers[0] + numbers[1];
  const Severity severity = severity_for(facts, library.name);
  if (library.cuda > 0 && facts.build.cuda > 0 && library.cuda / 1000 != facts.build.cuda / 1000) {
    found.push_back({"cudnn-too-old", severity,
                     fmt::format("{} is for CUDA {}, and bench was built with CUDA {}.", library.path,
                                 library.cuda / 1000, facts.build.cuda / 1000),
                     reinstall(facts, library)});
  } else if (minor_version < facts.build.cudnn / 100) {
    // "Reports", since the front library passes on the version of whichever parts it finds.
    found.push_back({"cudnn-too-old", severity,
                     fmt::format("{} reports cuDNN {}, and bench was built with {}.", library.path, library.version,
                                 cudnn_text(facts.build.cudnn)),
                     reinstall(facts, library)});
  }
  const auto card = std::ranges::find_if(
      facts.cards(), [](const Card& each) { return each.capability >= 50 && each.capability < 75; });
  if (minor_version > 910 && card != facts.cards().end() && facts.build.cuda < 13000) {
    found.push_back(
        {"gpu-too-old", severity,
         fmt::format("cuDNN {} has dropped {}. The last to serve it is cuDNN 9.10.", library.version, card->name),
         "micromamba install -c conda-forge 'cudnn<9.11' cuda-version=12"});
  }
  const auto newer = std::ranges::find_if(
      facts.cards(), [&](const Card& each) { return each.capability > library.newest_capability; });
  if (library.newest_capability > 0 && newer != facts.cards().end()) {
    found.push_back(
        {"gpu-too-new", severity,
         fmt::format("cuDNN {} has code for cards up to compute capability {:.1f}, and {} has {:.1f}. So it compiles "
                     "older cards' kernels at first use, and its times understate the card.",
                     library.version, library.newest_capability / 10.0, newer->name, newer->capability / 10.0),
         fmt::format("micromamba install -c conda-forge 'cudnn>={}.{}'  # the newest", numbers[0], numbers[1] + 1)});
  }
}

void judge_cublas(const Facts& facts, const Library& library, Diagnoses& found) {
  if (library.path.empty() || !library.trouble.empty()) found.push_back(missing(facts, library));
  const auto light = library.parts.find("libcublasLt");
  if (light == library.parts.end()) return;
  const bool both_say = !library.version.empty() && !library.part_version.empty();
  if ((both_say && library.version != library.part_version) || !stray_parts(library).empty()) {
    found.push_back(
        {"cublas-mixed", severity_for(facts, library.name),
         fmt::format("cuBLAS is made of two copies: {} comes with {}{}.", library.path, light->second,
                     both_say ? fmt::format(", and they report {} and {}", library.version, library.part_version) : ""),
         "unset LD_LIBRARY_PATH  # or put one folder with both first on it"});
  }
}

void judge_cudnn(const Facts& facts, const Library& library, Diagnoses& found) {
  const Severity severity = severity_for(facts, library.name);
  const std::vector<std::string> absent = absent_parts(facts, library);
  const std::vector<std::string> strays = stray_parts(library);
  if (!absent.empty()) {
    found.push_back({"cudnn-incomplete", severity,
                     fmt::format("{} lacks some of its parts, and aborts any program that needs one: {}.", library.path,
                                 join(absent, ", ")),
                     reinstall(facts, library)});
  }
  if (!strays.empty() || !library.failed_checks.empty()) {
    found.push_back(
        {"cudnn-mixed", severity,
         fmt::format("cuDNN is made of two copies: {} comes with {}{}.", library.path,
                     strays.empty() ? "parts of another version" : join(strays, ", "),
                     library.failed_checks.empty() ? "" : "; " + join(library.failed_checks, " and ") + " failed"),
         fmt::format("unset LD_LIBRARY_PATH  # or put one whole copy first on it; {} should hold all the parts",
                     pasteable(folder_of(library.path)))});
  }
  if (absent.empty() && strays.empty() && (library.path.empty() || !library.trouble.empty()))
    found.push_back(missing(facts, library));
  judge_version(facts, library, found);
  if (!library.path.empty() && facts.build.cuda > 0 && facts.build.cudnn == 0) {
    found.push_back({"library-missing", severity,
                     fmt::format("bench was built without cuDNN, though {} loads now.", library.path),
                     "scripts/run doctor  # builds again; it needs the headers of cuDNN and of cudnn-frontend"});
  }
}

}  // namespace

void library_rules(const Facts& facts, Diagnoses& found) {
  judge_files(facts, found);
  // A build for the CPU, on a machine with nothing of NVIDIA's, lacks nothing.
  if (facts.build.cuda == 0 && facts.files.empty() && !facts.has_card()) return;
  for (const Library& library : facts.libraries)
    (library.name == "cuDNN" ? judge_cudnn : judge_cublas)(facts, library, found);
}

}  // namespace bench::doctor
