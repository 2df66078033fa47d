#include "bench/worker/reference_store.hpp"

#include <unistd.h>

#include <algorithm>

namespace bench {
namespace {

constexpr double kWorthwhileBytesPerSecond = 4e8;

struct Header {
  std::size_t key_hash = 0;
  std::size_t expectations = 0;
  off_t next = 0;  ///< Where the following header goes; 0 marks the end.
};

struct Part {
  std::size_t tensor = 0;
  double typical = 0;
  Index first = 0;
  Projection projection;
  std::size_t values = 0;
  std::size_t indices = 0;
};

/// Reads or writes at a moving offset, and remembers whether all of it worked.
struct Cursor {
  int descriptor;
  off_t offset;
  bool good = true;

  template <class Element>
  void transfer(auto system_call, Element* data, std::size_t count = 1) {
    const auto bytes = static_cast<ssize_t>(count * sizeof(Element));
    good = good && system_call(descriptor, data, bytes, offset) == bytes;
    offset += bytes;
  }
};

/// The offset and header of the entry with this key, or of the free slot at the end.
std::pair<off_t, Header> seek(int descriptor, const std::string& key) {
  for (off_t offset = 0;;) {
    Header header;
    Cursor cursor{descriptor, offset};
    cursor.transfer(pread, &header);
    if (!cursor.good || header.next == 0) return {offset, {}};
    if (header.key_hash == std::hash<std::string>{}(key)) return {offset, header};
    offset = header.next;
  }
}

}  // namespace

std::optional<Expectations> ReferenceStore::find(const std::string& key) const {
  const auto [offset, header] = seek(descriptor_, key);
  if (header.next == 0) return std::nullopt;
  Cursor cursor{descriptor_, offset + static_cast<off_t>(sizeof header)};
  Expectations expectations;
  for (std::size_t i = 0; i < header.expectations; ++i) {
    Part part;
    cursor.transfer(pread, &part);
    Expectation& read =
        expectations.emplace_back(Expectation{part.tensor, std::vector<double>(part.values), part.typical, part.first,
                                              std::vector<Index>(part.indices), part.projection});
    cursor.transfer(pread, read.values.data(), part.values);
    cursor.transfer(pread, read.indices.data(), part.indices);
  }
  return cursor.good ? std::optional(std::move(expectations)) : std::nullopt;
}

void ReferenceStore::keep(const std::string& key, const Expectations& expectations, double seconds) const {
  off_t bytes = 0;
  for (const Expectation& expectation : expectations) {
    if (expectation.compute) return;
    bytes += std::ssize(expectation.values) * static_cast<off_t>(sizeof(double));
  }
  const auto [offset, earlier] = seek(descriptor_, key);
  if (earlier.next != 0 || offset + bytes > capacity_ ||
      static_cast<double>(bytes) > seconds * kWorthwhileBytesPerSecond)
    return;

  // Drops what a worker that died while writing left here.
  Cursor cursor{descriptor_, offset + static_cast<off_t>(sizeof(Header)), ftruncate(descriptor_, offset) == 0};
  for (const Expectation& expectation : expectations) {
    const Part part{expectation.tensor,     expectation.typical,       expectation.first,
                    expectation.projection, expectation.values.size(), expectation.indices.size()};
    cursor.transfer(pwrite, &part);
    cursor.transfer(pwrite, expectation.values.data(), part.values);
    cursor.transfer(pwrite, expectation.indices.data(), part.indices);
  }
  // The header goes last, so an entry is either whole or not there.
  const Header header{std::hash<std::string>{}(key), expectations.size(), cursor.offset};
  cursor.offset = offset;
  cursor.transfer(pwrite, &header);
}

}  // namespace bench
