#include "bench/support/patterns.hpp"

#include <boost/iterator/iterator_adaptor.hpp>
#include <boost/regex.hpp>
#include <fmt/format.h>

#include <map>

#include "kernels/sdk/errors.hpp"

namespace bench {
namespace {

constexpr std::size_t kLongestPattern = 20000;
constexpr std::int64_t kFirstSteps = 50'000'000;  // About a second.
constexpr std::int64_t kStepsPerLetter = 20;      // So that no number of names exhausts an ordinary pattern.

/// Boost bounds each search, but a pattern just under that bound would take minutes over many names. The matcher
/// tests for the text's end at every choice it makes, so this counts those tests against a budget for all searches.
struct MeteredIterator : boost::iterator_adaptor<MeteredIterator, const char*> {
  MeteredIterator() = default;
  MeteredIterator(const char* letter, std::int64_t* budget) : iterator_adaptor(letter), steps_left(budget) {}

  [[nodiscard]] bool equal(const MeteredIterator& other) const {
    if (steps_left != nullptr && --*steps_left < 0) throw std::runtime_error("out of steps");
    return base() == other.base();
  }

  std::int64_t* steps_left = nullptr;
};

const boost::regex& known(const std::string& pattern) {
  thread_local std::map<std::string, boost::regex> patterns;
  return patterns.try_emplace(pattern, pattern).first->second;
}

boost::regex compile(const std::string& pattern, const std::string& label) {
  // Boost takes \< and three more for anchors; in ECMAScript they are the characters, as in a template's name.
  const std::string plain = substituted(pattern, R"(^-|\\([<>`'])|(\\.))", "$1$2");
  try {
    return boost::regex(plain, boost::regex::icase | boost::regex::no_mod_m);
  } catch (const std::runtime_error& error) {
    const std::string_view cause = error.what();
    throw InputError(fmt::format("{0}'{1}' is not a valid regular expression ({2}); did you mean {0}'{3}'?", label,
                                 pattern, cause.substr(0, cause.find(".  ")),
                                 substituted(pattern, R"(^[*+?]+|[()\[\]{}\\])", "")));
  }
}

}  // namespace

bool has_match(const std::string& text, const std::string& pattern) { return regex_search(text, known(pattern)); }

std::string substituted(const std::string& text, const std::string& pattern, const char* replacement) {
  return regex_replace(text, known(pattern), replacement);
}

NameFilter name_filter(const std::string& pattern, const std::string& label) {
  if (pattern.empty()) return [](const std::string&) { return true; };
  if (pattern.size() > kLongestPattern)
    throw InputError(fmt::format("{}... is too long; name the cases with --problem or --workload", label));
  return [=, regex = compile(pattern, label), steps = kFirstSteps](const std::string& name) mutable {
    steps += kStepsPerLetter * std::ssize(name) + std::ssize(pattern);
    try {
      return regex_search(MeteredIterator(name.data(), &steps), MeteredIterator(name.data() + name.size(), &steps),
                          regex) != pattern.starts_with('-');
    } catch (const std::runtime_error&) {
      throw InputError(fmt::format(
          "{}'{}' takes too long to match; remove nested or adjacent repeats, such as (.*)+ or .*.*", label, pattern));
    }
  };
}

}  // namespace bench
