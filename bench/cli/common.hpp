// What the commands share.
#pragma once

#include <span>
#include <string>

#include "bench/cli/options.hpp"
#include "bench/report/document.hpp"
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
std::string render(const Result& result, Format format, bool to_screen = true);

/// Throws Unavailable where the options insist on something that is not there; otherwise warns of it.
void require_backends(const Options& options, const Inventory& inventory);

std::vector<Job> jobs_for(std::span<const Case> cases, Task task, int repeats = 1);

int exit_code(std::span<const CaseResult> results);

}  // namespace bench
