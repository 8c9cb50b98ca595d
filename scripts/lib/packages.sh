# Installs the Debian packages of scripts/packages/*.txt. To be sourced after common.sh.
# shellcheck shell=bash disable=SC2154

# Prints every installed package and every name that one provides: on amd64,
# gcc-x86-64-linux-gnu is not a package but a name of gcc.
installed_packages() {
  # shellcheck disable=SC2016  # the fields are dpkg's
  dpkg-query --show --showformat='${db:Status-Status} ${Package},${Provides}\n' |
    sed -n 's/^installed //p' | tr ',' '\n' | sed 's/^ //; s/ .*//'
}

# missing_packages LIST...
missing_packages() {
  local installed host list package
  installed=$'\n'$(installed_packages)$'\n'
  host=$(dpkg --print-architecture)
  for list; do
    while read -r package || [[ -n $package ]]; do
      # The native compiler uses the native C library, not a cross copy of it.
      [[ -z $package || $package == *-"$host"-cross ]] && continue
      [[ $installed == *$'\n'"$package"$'\n'* ]] || printf '%s\n' "$package"
    done <"$root/scripts/packages/$list.txt"
  done | sort -u
}

# install_packages LIST...
install_packages() {
  [[ -z ${HARNESS_NO_INSTALL:-} ]] || return 0
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    die "there is no apt here; install the equivalents of the lists '$*' in" \
      "scripts/packages, then run this again with HARNESS_NO_INSTALL=1"
  fi

  local missing
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]} > 0)) || return 0

  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  if (($(id -u) == 0)); then
    say "installing Debian packages: ${missing[*]}"
  elif command -v sudo >/dev/null; then
    say "installing Debian packages through sudo: ${missing[*]}"
    apt=(sudo "${apt[@]}")
  else
    die "packages are missing and there is no sudo; run as root:" \
      "apt-get update && apt-get install --no-install-recommends ${missing[*]}"
  fi
  # One unreachable third-party source fails the update, though Debian's lists may be fine.
  "${apt[@]}" update >&2 || say "apt-get update failed; trying the package lists at hand"
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >/dev/null ||
    die "could not install: ${missing[*]}"
}
