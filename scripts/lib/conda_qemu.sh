# Newer QEMU versions for the tests of the plugin. To be sourced after common.sh.
# shellcheck shell=bash disable=SC2154

# export_conda_qemu VARIABLE VERSION
#
# Points VARIABLE, unless it is set, at conda-forge's AArch64 emulator of that version, which is
# installed into the cache once. Where it cannot be had, VARIABLE stays unset and its tests skip.
export_conda_qemu() {
  local variable=$1 version=$2
  local prefix=$cache_dir/qemu-$version
  [[ ! -v $variable ]] || return 0

  if [[ ! -e $prefix/complete ]]; then
    if [[ -n ${HARNESS_NO_INSTALL:-} ]] || ! command -v micromamba >/dev/null; then
      say "the tests on QEMU $version will be skipped: installing it takes micromamba"
      return 0
    fi
    say "installing conda-forge's QEMU $version into $prefix"
    rm -rf -- "$prefix"
    if ! micromamba create --yes --quiet --prefix "$prefix" --override-channels \
      --channel conda-forge "qemu-execve-aarch64=$version" >&2; then
      say "the tests on QEMU $version will be skipped: micromamba could not install it"
      return 0
    fi
    touch "$prefix/complete"
  fi
  export "$variable=$prefix/bin/qemu-execve-aarch64"
}
