#include "bench/trace/read_trace.hpp"

#include <boost/regex.hpp>
#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <memory>

#include "bench/support/text.hpp"
#include "bench/trace/accounts.hpp"

namespace bench {
namespace {

constexpr const char* kHowToRecord =
    ". To record a trace, run a step within `with torch.profiler.profile(record_shapes=True) as p:`, and then call "
    "`p.export_chrome_trace(\"trace.json.gz\")`";

Workload workload_of(const trace::ByteSource& source) {
  trace::Timeline timeline;
  try {
    const auto devices = trace::read_events(source, [&](const trace::Event& event) { timeline.take(event); });
    if (std::ranges::all_of(timeline.calls, [](const trace::Call& call) { return call.name == trace::kNone; }))
      throw InputError("it has none of PyTorch's operators, which the profiler records as the CPU's activity");
    if (!timeline.has_shapes) throw InputError("it was recorded without the tensors' shapes");
    timeline.nest();
    Workload workload = trace::account_for(timeline);
    if (timeline.device && workload.recording && !devices.empty()) {
      const trace::Card& card =
          (devices.contains(*timeline.device) ? devices.find(*timeline.device) : devices.begin())->second;
      workload.recording->device = card.name;
      workload.recording->device_bytes = card.memory_bytes;
    }
    return workload;
  } catch (const InputError& error) {
    throw InputError(error.what() + std::string(kHowToRecord));
  }
}

}  // namespace

bool starts_like_a_trace(std::string_view bytes) {
  constexpr std::size_t kEnough = 256;
  static const boost::regex start(R"(\x1f\x8b|[\xef\xbb\xbf\xfe\xff\s]*+(\{\s*+"|\[\s*+\{))");
  std::string head(bytes.substr(0, kEnough));
  std::erase(head, '\0');  // UTF-16's other halves.
  return regex_search(head, start, boost::match_continuous);
}

bool is_trace_file(const std::filesystem::path& path) {
  std::error_code ignored;
  std::string head(1024, '\0');
  if (is_regular_file(path, ignored)) std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head));
  return starts_like_a_trace(head);
}

Workload parse_trace(std::string_view text) {
  return workload_of([&](std::span<char> buffer) {
    const std::size_t size = text.copy(buffer.data(), buffer.size());
    text.remove_prefix(size);
    return size;
  });
}

Workload read_trace(const std::filesystem::path& path) {
  return prefixing_errors("cannot read " + path.string() + ": ", [&] {
    const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rbe"), gzclose);
    if (!file) throw InputError(std::strerror(errno));
    return workload_of([&](std::span<char> buffer) {
      const int size = gzread(file.get(), buffer.data(), buffer.size());
      int status = Z_OK;
      if (size < 0) gzerror(file.get(), &status);
      if (size < 0) throw InputError(status == Z_ERRNO ? std::strerror(errno) : "its compressed data is damaged");
      return static_cast<std::size_t>(size);
    });
  });
}

}  // namespace bench
