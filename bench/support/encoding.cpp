#include <iconv.h>
#include <rapidjson/encodedstream.h>
#include <rapidjson/memorystream.h>

#include <array>
#include <memory>
#include <system_error>

#include "bench/support/files.hpp"

namespace bench {
namespace {

/// Leaves the bytes as they are, and returns false, if they are not of that encoding.
bool convert_to_utf8(std::string& bytes, const char* encoding) {
  const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-8", encoding), iconv_close);
  std::size_t in_left = bytes.size();
  std::size_t out_left = 3 * in_left;  // The most that it can grow. Pages that stay unwritten cost nothing.
  const auto text = std::make_unique_for_overwrite<char[]>(out_left);
  char* in = bytes.data();
  char* out = text.get();
  iconv(converter.get(), &in, &in_left, &out, &out_left);
  // A file that is cut off in the middle of a character is left to its reader, which can say more.
  if (in_left > 0 && errno != EINVAL) return false;
  bytes.assign(text.get(), out);
  return true;
}

}  // namespace

// No library takes both Unicode without a mark and Windows-1252 reliably: uchardet and ICU guess by statistics, and
// misread tables with one accent or "µs". So RapidJSON names the form of Unicode, and invalid UTF-8 is Windows-1252.
std::string decode_text(std::string bytes) {
  constexpr std::array kUnicodes{"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"};  // In RapidJSON's order.
  const std::string head = bytes.substr(0, 4) + "    ";
  rapidjson::MemoryStream stream(head.data(), head.size());
  const auto form = rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream>(stream).GetType();
  if (!convert_to_utf8(bytes, kUnicodes.at(form)) && (form != rapidjson::kUTF8 || !convert_to_utf8(bytes, "CP1252")))
    throw std::system_error(std::make_error_code(std::errc::illegal_byte_sequence));
  std::size_t marks = 0;
  while (std::string_view(bytes).substr(marks).starts_with("\xef\xbb\xbf")) marks += 3;
  return std::move(bytes.erase(0, marks));
}

}  // namespace bench
