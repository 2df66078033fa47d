#include "bench/support/text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace bench {
namespace {

/// Counts a swap of neighbours as one edit, since that is the commonest slip.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> older(to.size() + 1);
  std::vector<std::size_t> previous(to.size() + 1);
  std::vector<std::size_t> current(to.size() + 1);
  std::iota(previous.begin(), previous.end(), 0);
  for (std::size_t i = 1; i <= from.size(); ++i) {
    current[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      current[j] =
          std::min({previous[j] + 1, current[j - 1] + 1, previous[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        current[j] = std::min(current[j], older[j - 2] + 1);
      }
    }
    older.swap(previous);
    previous.swap(current);
  }
  return previous.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const auto first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::vector<std::string> split(std::string_view text, std::string_view separator) {
  std::vector<std::string> parts;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(end + separator.size());
  }
  parts.emplace_back(text);
  return parts;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::string nearest(std::string_view word, std::span<const std::string> choices) {
  // Of equally near ones, the one that starts the same way for longest.
  const auto best = std::ranges::min_element(choices, {}, [lower = lower_case(word)](const std::string& choice) {
    return std::pair(edit_distance(lower, choice), choice.begin() - std::ranges::mismatch(choice, lower).in1);
  });
  return best == choices.end() ? std::string() : *best;
}

std::string unknown_word(std::string_view kind, std::string_view word, std::span<const std::string> choices) {
  return "unknown " + std::string(kind) + " '" + std::string(word) + "'; did you mean '" + nearest(word, choices) +
         "'? (valid: " + join(choices, ", ") + ")";
}

std::size_t position_of(std::string_view kind, std::string_view word, std::span<const std::string> choices) {
  const auto found = std::ranges::find(choices, word);
  return found != choices.end() ? found - choices.begin() : throw InputError(unknown_word(kind, word, choices));
}

}  // namespace bench
