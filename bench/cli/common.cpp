#include "bench/cli/common.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "bench/records/result_file.hpp"
#include "bench/report/escape.hpp"
#include "bench/report/run_csv.hpp"
#include "bench/report/run_report.hpp"
#include "bench/support/files.hpp"
#include "bench/support/interruption.hpp"
#include "bench/support/mapped.hpp"
#include "bench/support/system_files.hpp"
#include "kernels/sdk/errors.hpp"

namespace bench {

void warn(std::string_view message) { std::cerr << "bench: " << printable(message) << '\n'; }

void print(std::string_view text) {
  if (!(std::cout << text << std::flush)) throw InputError("cannot write to standard output");
}

bool try_to_store(const std::string& path, std::string_view text) {
  try {
    write_atomically(path, text);
    return true;
  } catch (const InputError& error) {
    warn(error.what());
    return false;
  }
}

std::string render(const Document& document, Format format, bool to_screen) {
  if (format == Format::markdown) return to_markdown(document);
  return to_terminal(document, to_screen && isatty(STDOUT_FILENO) != 0 && variable("NO_COLOR").empty());
}

std::string render(const Result& result, Format format, bool details, bool to_screen) {
  if (format == Format::json) return to_json_text(result);
  return format == Format::csv ? run_csv(result) : render(run_report(result, details), format, to_screen);
}

void print_one_of(Format format, const Output& output) {
  const std::string& data = format == Format::json ? output.json : output.csv;
  print(format == Format::json || format == Format::csv ? data : render(output.document, format));
}

std::vector<StoredResult> read_filtered(const Options& options, Trimmer trim_result) {
  const NameFilter passes = name_filter(options.selection.filter);
  std::vector<StoredResult> files = read_results(options.files, trim_result);
  if (options.selection.filter.empty()) return files;
  for (StoredResult& file : files)
    std::erase_if(file.result.cases, [&](const CaseResult& entry) { return !passes(entry.name); });
  if (std::ranges::all_of(files, [](const StoredResult& file) { return file.result.cases.empty(); }))
    throw InputError("--filter matches no case");
  return files;
}

ResultFolder read_baselines(const Options& options) {
  ResultFolder folder = is_there(options.dir) ? read_folder(options.dir, false) : ResultFolder{};
  for (const std::string& message : folder.unreadable) warn("left out: " + message);
  std::erase_if(folder.results, [](const StoredResult& each) { return each.result.context.is_foreign(); });
  return folder;
}

std::string described(const StoredResult& stored) {
  const Context& context = stored.result.context;
  if (context.is_foreign()) return fmt::format("{} ({})", stored.path, context.origin);
  return fmt::format("{} ({}, {})", stored.path, context.date.substr(0, context.date.find('T')), context.commit);
}

std::string command_line(const std::vector<std::string>& arguments) {
  return "bench " + join(mapped(arguments, shell_quoted), " ");
}

int exit_code(std::span<const CaseResult> results) {
  if (stop_signal() != 0) return kSignalBase + stop_signal();
  return std::ranges::any_of(results, &CaseResult::is_fault) ? kCaseFault : kDone;
}

}  // namespace bench
