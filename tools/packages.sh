# shellcheck shell=bash
# Sourced by the other scripts: what Debian packages they need, and how to get and build things.

# shellcheck disable=SC2034
{
  build_packages=(g++ cmake ninja-build pkg-config libsimgrid-dev libboost-dev libspdlog-dev libfmt-dev libyaml-cpp-dev
    libcli11-dev nlohmann-json3-dev libpugixml-dev libcereal-dev libjs-chart.js libboost-context-dev libicu-dev
    libre2-dev libhowardhinnant-date-dev libeigen3-dev libtomlplusplus-dev libprotozero-dev libboost-iostreams-dev
    libboost-filesystem-dev libcpp-httplib-dev)
  test_packages=(libgtest-dev libgmock-dev librapidcheck-dev libceres-dev jq)
  lint_packages=(clang-format clang-tidy shellcheck git jq mypy node-typescript eslint)
}

# Installs those of the packages that are missing. Where it cannot, it lists them and fails.
need() {
  local missing=() package as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so nothing is installed. The equivalents of these are needed: $*" >&2
    return 0
  fi
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing: ${missing[*]}" >&2
  if ! { "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"; } >&2; then
    echo "These packages are missing. Ask for: apt-get install ${missing[*]}" >&2
    return 1
  fi
}

# configure FOLDER [CMAKE OPTION]...: keeps the generator of a folder that already has one.
configure() {
  local folder=$1 generator=(-G Ninja)
  shift
  [[ ! -e $folder/CMakeCache.txt ]] || generator=()
  cmake -S . -B "$folder" "${generator[@]}" --log-level=WARNING "$@" >&2
}

# compile FOLDER [TARGET]...: a compiler takes up to 2 GB, so memory can limit the jobs before cores do.
compile() {
  local folder=$1 by_memory
  shift
  by_memory=$(awk '/MemAvailable/ { print int($2 / 2000000) + 1 }' /proc/meminfo)
  cmake --build "$folder" -j "$(($(nproc) < by_memory ? $(nproc) : by_memory))" --target "${@:-all}" >&2
}
