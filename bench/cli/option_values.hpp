// Turns an option's text into its value. Each function throws InputError with the cause and a valid form.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace bench {

std::uint64_t whole_number(const std::string& option, const std::string& text, std::uint64_t least, std::uint64_t most);

/// A positive number, with or without an "s" after it.
double seconds_value(const std::string& option, const std::string& text);

/// true, yes, on or 1, or their opposites.
bool truth_value(const std::string& option, const std::string& text);

/// The position of the text among the choices, in any letter case.
std::size_t choice_index(const std::string& option, const std::string& text, const std::vector<std::string>& choices);

}  // namespace bench
