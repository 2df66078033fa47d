#include "bench/run/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>
#include <iostream>

namespace bench {
namespace {

constexpr std::string_view kClearLine = "\r\x1b[K";
constexpr double kQuietSeconds = 1;  // Short runs show nothing.

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Progress::Progress(std::span<const CaseResult> results, int rounds, bool verbose)
    : results_(results),
      rounds_(rounds),
      verbose_(verbose),
      draws_bar_(!verbose && isatty(STDERR_FILENO) != 0),
      last_seconds_(results.size()) {}

Progress::~Progress() {
  if (draws_bar_ && whole_.seconds() >= kQuietSeconds) std::cerr << kClearLine;
}

void Progress::begin(std::size_t index, int round) {
  current_ = {};
  if (verbose_) std::cerr << results_[index].name << '\n';
  if (whole_.seconds() < kQuietSeconds) return;
  if (draws_bar_) {
    constexpr std::size_t kBarWidth = 20;
    const double left = seconds_left();
    const auto filled = static_cast<std::size_t>(kBarWidth * whole_.seconds() / (whole_.seconds() + left));
    const auto seconds = std::llround(left);
    const std::string line =
        fmt::format("[{:<{}}] round {}/{}, about {}:{:02} left  {}", std::string(filled, '#'), kBarWidth, round + 1,
                    rounds_, seconds / 60, seconds % 60, results_[index].name);
    std::cerr << kClearLine << line.substr(0, terminal_width() - 1);
  } else if (rounds_ > 1 && round > announced_round_) {
    std::cerr << fmt::format("bench: round {} of {}\n", round + 1, rounds_);
    announced_round_ = round;
  }
}

void Progress::end(std::size_t index) {
  last_seconds_[index] = current_.seconds();
  if (verbose_)
    std::cerr << fmt::format("  {} in {:.2f} s {}\n", to_string(results_[index].status), last_seconds_[index],
                             results_[index].reason);
}

double Progress::seconds_left() const {
  double known = 0;
  double known_cases = 0;
  double left = 0;
  double unknown_rounds = 0;
  for (std::size_t i = 0; i < results_.size(); ++i) {
    if (results_[i].status != Status::measured) continue;
    const auto remaining = static_cast<double>(rounds_ - std::ssize(results_[i].rounds));
    if (last_seconds_[i] > 0) {
      known += last_seconds_[i];
      ++known_cases;
      left += remaining * last_seconds_[i];
    } else {
      unknown_rounds += remaining;
    }
  }
  return left + unknown_rounds * (known_cases > 0 ? known / known_cases : 1);
}

}  // namespace bench
