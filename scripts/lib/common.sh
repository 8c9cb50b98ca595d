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

# configure PRESET FOLDER [CMAKE OPTION...]
configure() {
  local options=(--log-level=WARNING "${@:3}") generator=''
  # CMake refuses to change the generator of a folder that was configured without a preset.
  if [[ -f $2/CMakeCache.txt ]]; then
    generator=$(sed -n 's/^CMAKE_GENERATOR:INTERNAL=//p' "$2/CMakeCache.txt")
  fi
  [[ -z $generator ]] || options+=(-G "$generator")
  cmake -S "$root" -B "$2" --preset "$1" "${options[@]}" >/dev/null
}

# build PRESET FOLDER TARGET [CMAKE OPTION...]
build() {
  configure "$1" "$2" "${@:4}"
  cmake --build "$2" --target "$3" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
}

# build_sanitized TARGET
#
# Takes the newest Clang and its LLVM, so that the source is also held to a much newer toolchain.
build_sanitized() {
  local clang options=() folder=$build_dir/sanitize
  clang=$(compgen -c clang- | grep -Ex 'clang-[0-9]+' | sort -V | tail -n 1) || true
  if [[ -n $clang ]]; then
    options=("-DCMAKE_C_COMPILER=$clang" "-DCMAKE_CXX_COMPILER=${clang/-/++-}"
      "-DHARNESS_LLVM_VERSION=${clang#*-}")
    # For another compiler CMake would start again by itself, but without the preset's settings.
    grep -qsx "HARNESS_LLVM_VERSION:STRING=${clang#*-}" "$folder/CMakeCache.txt" || options+=(--fresh)
  fi
  build sanitize "$folder" "$1" "${options[@]}"
}

# Has the built program get the emulators that are missing.
set_up_emulators() {
  [[ -n ${HARNESS_NO_INSTALL:-} ]] || "$build_dir/bin/harness" setup </dev/null >&2
}

# run_ctest FOLDER [CTEST ARGUMENT...]
#
# Runs one test more than there are cores, since some only wait for a timeout to expire.
run_ctest() {
  ctest --test-dir "$1" --parallel $(($(nproc) + 1)) --output-on-failure --no-tests=error "${@:2}"
}
