# shellcheck shell=bash
# Installing and building, shared by the scripts beside this folder. Everything it says goes to standard error.
# It installs neither the NVIDIA driver nor CUDA: without them the build is for the CPU alone.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=${BENCH_BUILD_DIR:-$root/build}
# shellcheck source=scripts/lib/cudnn_frontend.sh
source "$root/scripts/lib/cudnn_frontend.sh"

# install_packages PACKAGE...: with apt where it can; otherwise prints the command and exits 4.
install_packages() {
  (($# > 0)) || return 0
  local sudo=()
  ((EUID == 0)) || sudo=(sudo)
  local manual="${sudo[*]:+sudo }apt-get update && ${sudo[*]:+sudo }apt-get install -y $*"
  if command -v apt-get >/dev/null && { ((EUID == 0)) || sudo -n true 2>/dev/null; }; then
    echo "Installing: $*" >&2
    # Stale lists may still serve, so only the install decides.
    [[ -n ${has_updated_lists:-} ]] || "${sudo[@]}" apt-get update -qq >&2 || true
    has_updated_lists=yes
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >&2 && return 0
  fi
  printf 'Missing: %s\nOn Debian or Ubuntu, run:\n  %s\n' "$*" "$manual" >&2
  exit 4
}

# require_commands COMMAND:PACKAGE...
require_commands() {
  local pair missing=()
  for pair in "$@"; do
    command -v "${pair%%:*}" >/dev/null || missing+=("${pair#*:}")
  done
  install_packages "${missing[@]}"
}

# missing_libraries CMAKE_PACKAGE:DEBIAN_PACKAGE...: prints the Debian packages of those that are absent. It asks CMake,
# so that copies outside the system's folders count.
missing_libraries() {
  local probe
  probe=$(mktemp -d)
  cat >"$probe/CMakeLists.txt" <<'CMAKE'
cmake_minimum_required(VERSION 3.25)
project(probe CXX)
foreach(package debian IN ZIP_LISTS packages debians)
  find_package(${package} QUIET)
  if(NOT ${package}_FOUND)
    message(STATUS "absent: ${debian}")
  endif()
endforeach()
CMAKE
  local IFS=';'
  cmake -S "$probe" -B "$probe/build" -G Ninja -DCMAKE_MODULE_PATH="$root/cmake" -Dpackages="${*%%:*}" -Ddebians="${*#*:}" |
    sed -n 's/^-- absent: //p'
  rm -rf "$probe"
}

# require_libraries CMAKE_PACKAGE:DEBIAN_PACKAGE...: these, and oneDNN if it can be had.
require_libraries() {
  local optional=libdnnl-dev absent package missing=()
  absent=$(missing_libraries "$@" OneDNN:$optional)
  for package in $absent; do
    [[ $package == "$optional" ]] || missing+=("$package")
  done
  install_packages "${missing[@]}"
  # Tried once a build folder, since without a network each try takes long.
  [[ $absent == *$optional* && ! -f $build/onednn-tried ]] || return 0
  mkdir -p "$build" && touch "$build/onednn-tried"
  (install_packages $optional) || echo "Warning: building without oneDNN, so Eigen is the only CPU path." >&2
}

# configure [CMAKE_PACKAGE:DEBIAN_PACKAGE...] [-- CMAKE_ARGUMENT...]
configure() {
  local libraries=(benchmark:libbenchmark-dev BoostRegex:libboost-regex-dev CLI11:libcli11-dev Eigen3:libeigen3-dev
    fmt:libfmt-dev nlohmann_json:nlohmann-json3-dev RapidJSON:rapidjson-dev ZLIB:zlib1g-dev)
  while (($# > 0)) && [[ $1 != -- ]]; do
    libraries+=("$1")
    shift
  done
  (($# == 0)) || shift
  require_commands "${CXX:-g++}:g++" cmake:cmake ninja:ninja-build
  require_libraries "${libraries[@]}"
  local extra=()
  read -ra extra <<<"${BENCH_CMAKE_ARGS:-}"
  # Every time, since the GPUs present may have changed.
  cmake -S "$root" -B "$build" -G Ninja -DCMAKE_BUILD_TYPE=Release "$@" "${extra[@]}" >&2
  require_cudnn_frontend "$@"
}

# build_target TARGET
build_target() {
  cmake --build "$build" --target "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" >&2
}
