// Regular expressions: the user's, and our own.
#pragma once

#include <functional>
#include <string>

namespace bench {

using NameFilter = std::function<bool(const std::string&)>;

/// Searches names for a regular expression, in any letter case; a leading '-' turns it round.
/// Throws InputError for a bad one, which it calls by `label`. So does the filter, if matching takes too long.
NameFilter name_filter(const std::string& pattern, const std::string& label = "--filter=");

// Our own patterns are in Perl's syntax, and are compiled once.
bool has_match(const std::string& text, const std::string& pattern);
std::string substituted(const std::string& text, const std::string& pattern, const char* replacement);

}  // namespace bench
