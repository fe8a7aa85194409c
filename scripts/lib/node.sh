# Installs the dependencies of end2end/. Sourced after common.sh.

install_node_packages() {
  local required_major=26 lock=$root/end2end/package-lock.json installed=$root/end2end/node_modules/.installed-lock.json
  # npm would check `engines`, but it does not run once the packages are installed.
  [ "$(node --print 'parseInt(process.versions.node)' 2>/dev/null || echo 0)" -ge "$required_major" ] ||
    die "Node.js $required_major or later is required, with npm. Install it and try again."
  cmp -s "$lock" "$installed" && return
  (cd "$root/end2end" && npm ci --ignore-scripts --no-audit --no-fund >&2)
  cp "$lock" "$installed"
}

require_chromium() {
  [ -n "${CHROMIUM:-}" ] || has_command chromium || has_command chromium-browser || has_command google-chrome ||
    install_apt_package chromium ||
    die "Chromium is not on PATH. Install it, or set CHROMIUM to the path of a Chromium or Chrome."
}
