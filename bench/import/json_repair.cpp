#include <boost/regex.hpp>
#include <fmt/format.h>

#include "bench/import/json_rows.hpp"
#include "kernels/sdk/errors.hpp"

namespace bench {
namespace {

std::string repaired_string(const std::string& content) {
  static const boost::regex escape(R"(\\(?:["\\/bfnrt]|u[[:xdigit:]]{4}))");
  const bool is_raw_path =
      content.find('\\') != std::string::npos && regex_replace(content, escape, "").find('\\') != std::string::npos;
  std::string escaped;
  for (const char letter : content) {
    if (static_cast<unsigned char>(letter) < ' ' || (is_raw_path && (letter == '\\' || letter == '"'))) {
      escaped += fmt::format("\\u{:04x}", static_cast<int>(letter));
    } else {
      escaped += letter;
    }
  }
  return escaped;
}

}  // namespace

std::string repaired_json(std::string_view text) {
  // A string, a brace, or a number that is not finite. JSON has no line end inside a string, so a quote before one
  // closes the string even after a backslash.
  static const boost::regex token(R"re("((?:[^"\\]++|\\(?!",?[\r\n]).|\\)*+)("|\z)|([{}]))re"
                                  R"re(|[-+]?\b(?i:nan\b(?:\(\w*\))?|inf(?:inity)?\b|1\.#[\w+-]+))re");
  std::string repaired;
  const char* copied = text.data();
  const char* const end = text.data() + text.size();
  int depth = 0;
  try {
    for (boost::cregex_iterator match(copied, end, token), none; match != none; ++match) {
      const boost::cmatch& parts = *match;
      repaired.append(copied, parts[0].first);
      copied = parts[0].second;
      if (parts[1].matched) {
        repaired += '"' + repaired_string(parts[1]) + parts[2].str();
      } else if (parts[3].matched) {
        repaired += parts[3].str();
        depth += parts[3] == '{' ? 1 : -1;
        if (depth == 0) break;
      } else {
        repaired += "null";
      }
    }
  } catch (const std::runtime_error&) {
    throw InputError("it is not valid JSON, and has a string with too many backslashes to repair");
  }
  return repaired.append(copied, end);
}

}  // namespace bench
