# Helpers for every script. Sourced, not run.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/switchback

log() { echo "$*" >&2; }

die() {
  log "$*"
  exit 1
}

has_command() { command -v "$1" >/dev/null; }

# confirm_install COMMAND: succeeds if SWITCHBACK_INSTALL_PACKAGES is 1, or if the user agrees on a terminal.
confirm_install() {
  [ "${SWITCHBACK_INSTALL_PACKAGES:-}" != 1 ] || return 0
  if [ ! -t 0 ] || [ ! -t 2 ]; then
    log "A system package is missing. Run '$1', or set SWITCHBACK_INSTALL_PACKAGES=1 to allow that."
    return 1
  fi
  local answer
  read -r -p "A system package is missing. Run '$1'? [y/N] " answer && [[ $answer == [yY]* ]]
}

# install_apt_package PACKAGE: fails without apt-get, or without the user's consent.
install_apt_package() {
  has_command apt-get || return 1
  local sudo=
  [ "$(id -u)" = 0 ] || sudo=sudo
  confirm_install "${sudo:+sudo }apt-get install $1" || return 1
  log "Installing $1..."
  $sudo apt-get update -qq >&2 &&
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$1" >/dev/null
}

# use_conda_package PACKAGE: installs a conda-forge package in the cache if it is not there, and prepends it to PATH.
use_conda_package() {
  local prefix=$cache/$1
  # micromamba writes the history last, so an interrupted install is repeated.
  if [ ! -s "$prefix/conda-meta/history" ]; then
    has_command micromamba || return 1
    log "Installing $1 in $prefix..."
    rm -rf "$prefix"
    micromamba create -y -q -p "$prefix" -c conda-forge "$1" >&2 || return 1
  fi
  export PATH=$prefix/bin:$PATH
}

# require_command COMMAND PACKAGE: exits unless COMMAND is on PATH or PACKAGE can be installed.
require_command() {
  has_command "$1" || install_apt_package "$2" || use_conda_package "$2" ||
    die "$1 is not on PATH. Install $2 and try again."
}
