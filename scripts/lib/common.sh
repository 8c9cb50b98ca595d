# What every script needs: where things are, messages, and the build. To be sourced.
# shellcheck shell=bash

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/../.." && pwd -P)
build_dir=$(realpath -m -- "${HARNESS_BUILD_DIR:-$root/build}")
cache_dir=${XDG_CACHE_HOME:-${HOME:-$build_dir}/.cache}/harness

# With paths made relative to the checkout, a clone in another folder finds the same objects.
export CCACHE_DIR=${CCACHE_DIR:-$cache_dir/ccache}
export CCACHE_BASEDIR=$root
export CCACHE_NOHASHDIR=1

say() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
  say "$@"
  exit 1
}

# configure PRESET FOLDER
configure() {
  local options=(--log-level=WARNING) generator=''
  # CMake refuses to change the generator of a folder that was configured without a preset.
  if [[ -f $2/CMakeCache.txt ]]; then
    generator=$(sed -n 's/^CMAKE_GENERATOR:INTERNAL=//p' "$2/CMakeCache.txt")
  fi
  [[ -z $generator ]] || options+=(-G "$generator")
  cmake -S "$root" -B "$2" --preset "$1" "${options[@]}" >/dev/null
}

# build PRESET FOLDER TARGET
build() {
  configure "$1" "$2"
  cmake --build "$2" --target "$3" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
}

# run_ctest FOLDER [CTEST ARGUMENT...]
run_ctest() {
  ctest --test-dir "$1" --parallel "$(nproc)" --output-on-failure --no-tests=error "${@:2}"
}
