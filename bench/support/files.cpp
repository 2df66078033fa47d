#include "bench/support/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <csignal>
#include <random>
#include <vector>

#include "kernels/sdk/errors.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLargestFile = std::size_t{1} << 30;

/// A pipe or a device such as /dev/null, which a rename would replace.
bool is_stream(const fs::path& path) { return fs::exists(path) && !fs::is_regular_file(path); }

/// Makes signals wait, so that none ends the process while a temporary file exists. A write past `ulimit -f` fails
/// with an error instead of sending one.
class SignalsHeld {
 public:
  SignalsHeld() : on_size_limit_(std::signal(SIGXFSZ, SIG_IGN)) {
    sigset_t held;
    sigfillset(&held);
    sigdelset(&held, SIGXFSZ);  // A blocked signal is kept even if it is ignored.
    pthread_sigmask(SIG_BLOCK, &held, &before_);
  }
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;
  ~SignalsHeld() {
    std::signal(SIGXFSZ, on_size_limit_);
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

 private:
  void (*on_size_limit_)(int);
  sigset_t before_{};
};

/// A new file beside the target, removed unless it is put in the target's place.
class Draft {
 public:
  explicit Draft(const fs::path& path)
      : target_(fs::weakly_canonical(fs::absolute(path))),
        path_(target_.parent_path() / fmt::format(".bench-{}-{:08x}.tmp", getpid(), std::random_device()())),
        file_(checked_call(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), "open")) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { unlink(path_.c_str()); }

  void publish(std::string_view text) {
    if (fs::exists(target_))
      checked_call(fchmod(file_.get(), static_cast<mode_t>(fs::status(target_).permissions())), "fchmod");
    file_.write_all(text);
    checked_call(fsync(file_.get()), "fsync");
    fs::rename(path_, target_);
  }

 private:
  SignalsHeld signals_;
  fs::path target_;
  fs::path path_;
  FileDescriptor file_;
};

auto naming_the_file(std::string_view verb, const fs::path& path, const auto& action) {
  try {
    return action();
  } catch (const std::system_error& error) {
    const bool is_binary = error.code() == std::errc::illegal_byte_sequence;
    throw InputError(
        fmt::format("cannot {} {}: {}", verb, path.string(), is_binary ? "it is not text" : error.code().message()));
  }
}

}  // namespace

std::string read_text(const fs::path& path) {
  return naming_the_file("read", path, [&] {
    const FileDescriptor file(checked_call(open(path.c_str(), O_RDONLY | O_CLOEXEC), "open"));
    const auto refuse_beyond_limit = [&](std::size_t size) {
      if (size > kLargestFile) {
        throw InputError(
            fmt::format("cannot read {}: it is over the limit of {} MiB", path.string(), kLargestFile >> 20));
      }
    };
    const std::size_t size = fs::is_regular_file(path) ? fs::file_size(path) : 0;
    refuse_beyond_limit(size);
    std::string bytes;
    bytes.reserve(size);
    std::vector<char> block(1 << 16);
    while (const auto count = checked_call(read(file.get(), block.data(), block.size()), "read")) {
      bytes.append(block.data(), count);
      refuse_beyond_limit(bytes.size());
      if (bytes.starts_with("PK\3\4"))
        throw InputError(fmt::format("cannot read {}: it is a workbook or an archive; save it as CSV", path.string()));
    }
    return decode_text(std::move(bytes));
  });
}

void require_writable(const fs::path& path) {
  naming_the_file("write", path, [&] {
    if (fs::is_directory(path) || !path.has_filename()) {
      throw InputError(fmt::format("cannot write {}: it is a folder; name a file, such as {}", path.string(),
                                   (path / "result.json").string()));
    }
    if (path.has_parent_path() && !fs::is_directory(path.parent_path())) {
      throw InputError(
          fmt::format("cannot write {}: there is no folder {}", path.string(), path.parent_path().string()));
    }
    if (fs::exists(path)) checked_call(access(path.c_str(), W_OK), "access");
    if (!is_stream(path)) const Draft trial(path);
  });
}

FileDescriptor lock_folder(const fs::path& folder) {
  return naming_the_file("write in", folder, [&] {
    fs::create_directories(folder);
    FileDescriptor lock(checked_call(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), "open"));
    checked_call(flock(lock.get(), LOCK_EX), "flock");
    return lock;
  });
}

void write_atomically(const fs::path& path, std::string_view text) {
  naming_the_file("write", path, [&] {
    if (is_stream(path)) {
      FileDescriptor(checked_call(open(path.c_str(), O_WRONLY | O_CLOEXEC), "open")).write_all(text);
    } else {
      Draft(path).publish(text);
    }
  });
}

}  // namespace bench
