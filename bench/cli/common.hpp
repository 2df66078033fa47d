// What the commands share.
#pragma once

#include <span>
#include <string>

#include "bench/cli/options.hpp"
#include "bench/import/read_result.hpp"
#include "bench/report/output.hpp"
#include "bench/run/rounds.hpp"

namespace bench {

/// One line on standard error.
void warn(std::string_view message);

/// Throws InputError if standard output does not take it.
void print(std::string_view text);

/// Warns instead of throwing, so that a full disk does not cost the printed answer as well.
bool try_to_store(const std::string& path, std::string_view text);

/// Markdown, or else terminal text, in colour where `to_screen` and standard output is a terminal.
std::string render(const Document& document, Format format, bool to_screen = true);
std::string render(const Result& result, Format format, bool details, bool to_screen = true);

/// Prints the one that the format asks for.
void print_one_of(Format format, const Output& output);

/// Prints anything that has `json`, `csv` and `document`.
void print_report(Format format, const auto& report, const auto&... document_arguments) {
  if (format == Format::json) return print(report.json());
  print(format == Format::csv ? report.csv() : render(report.document(document_arguments...), format));
}

/// The operands, each with only the cases that pass --filter. Throws InputError if none has any.
std::vector<StoredResult> read_filtered(const Options& options, Trimmer trim_result = nullptr);

/// The results in --dir, which need not exist. Warns of those that are unreadable.
ResultFolder read_baselines(const Options& options);

/// Its path, with its date and commit where it has them.
std::string described(const StoredResult& stored);

/// "bench" and the arguments, for pasting into a shell.
std::string command_line(const std::vector<std::string>& arguments);

int exit_code(std::span<const CaseResult> results);

}  // namespace bench
