# Installs the Debian packages of scripts/packages/*.txt. To be sourced after common.sh.
#
# A line of a list is a name, or several with " | " between them: the first that this release has is
# taken. A name with a * stands for the highest version that fits it.
# shellcheck shell=bash disable=SC2154

# Prints every installed package and every name that one provides: on amd64,
# gcc-x86-64-linux-gnu is not a package but a name of gcc.
installed_packages() {
  # shellcheck disable=SC2016  # the fields are dpkg's
  dpkg-query --show --showformat='${db:Status-Status} ${Package},${Provides}\n' |
    sed -n 's/^installed //p' | tr ',' '\n' | sed 's/^ //; s/ .*//'
}

# choose_package LINE
#
# Prints the package that a line stands for, or its first name if apt knows none of them.
choose_package() {
  local names name known fitting
  IFS='| ' read -r -a names <<<"$1"
  if [[ $1 == *[\|\*]* ]]; then
    for name in "${names[@]}"; do
      fitting=$(apt-cache pkgnames "${name%%\**}" | while read -r known; do
        # shellcheck disable=SC2053  # the name is a pattern
        [[ $known != ${name/\*/+([0-9])} ]] || printf '%s\n' "$known"
      done | sort -V)
      [[ -z $fitting ]] || { printf '%s\n' "${fitting##*$'\n'}" && return; }
    done
  fi
  printf '%s\n' "${names[0]}"
}

# wanted_lines LIST...
wanted_lines() {
  local list line
  for list; do
    while read -r line || [[ -n $line ]]; do
      [[ -z $line ]] || printf '%s\n' "$line"
    done <"$root/scripts/packages/$list.txt"
  done | sort -u
}

# missing_packages LIST...
missing_packages() {
  local installed host line package
  installed=$'\n'$(installed_packages)$'\n'
  host=$(dpkg --print-architecture)
  wanted_lines "$@" | while read -r line; do
    # The native compiler uses the native C library, not a cross copy of it.
    [[ $line != *-"$host"-cross && $installed != *$'\n'"${line%% *}"$'\n'* ]] || continue
    package=$(choose_package "$line")
    [[ $installed == *$'\n'"$package"$'\n'* ]] || printf '%s\n' "$package"
  done
}

# install_packages LIST...
install_packages() {
  [[ -z ${HARNESS_NO_INSTALL:-} ]] || return 0
  local missing
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    mapfile -t missing < <(wanted_lines "$@" | sed 's/ |.*//')
    die "there is no apt here; install what your system has in place of these Debian packages," \
      "then run this again with HARNESS_NO_INSTALL=1: ${missing[*]}"
  fi
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]} > 0)) || return 0

  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300) means=''
  if (($(id -u) != 0)); then
    command -v sudo >/dev/null || die "packages are missing and there is no sudo; run as root:" \
      "apt-get update && apt-get install --no-install-recommends ${missing[*]}"
    apt=(sudo "${apt[@]}")
    means=' through sudo'
  fi
  say "packages are missing; updating apt's lists$means"
  # One unreachable third-party source fails the update, though Debian's lists may be fine.
  "${apt[@]}" update >&2 || say "apt-get update failed; trying the package lists at hand"
  mapfile -t missing < <(missing_packages "$@")  # the new lists may choose otherwise
  say "installing Debian packages$means: ${missing[*]}"
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >/dev/null ||
    die "could not install: ${missing[*]}"
}
