# A temporary Postgres on loopback. Sourced after common.sh.

postgres_dir=
postgres_settings="-c fsync=off -c synchronous_commit=off -c full_page_writes=off"

find_postgres() {
  local initdb
  # Debian keeps the server's programs off PATH.
  for initdb in /usr/lib/postgresql/*/bin/initdb "$(command -v initdb)"; do
    [ -x "$initdb" ] && postgres_bin=$(dirname "$initdb") && return
  done
  return 1
}

# Postgres refuses to run as root.
run_as_postgres_owner() {
  if [ "$(id -u)" = 0 ]; then
    (cd / && setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups "$@")
  else
    "$@"
  fi
}

# Puts the server's programs first on PATH, with the pg_dump that matches them.
require_postgres() {
  find_postgres || { { install_apt_package postgresql || use_conda_package postgresql; } && find_postgres; } ||
    die "The tests need the PostgreSQL server. Install it and try again."
  export PATH=$postgres_bin:$PATH
}

# Exports SWITCHBACK_TEST_POSTGRES. The caller runs stop_postgres when it exits.
start_postgres() {
  require_postgres

  # Not in TMPDIR, which `nobody` may be unable to enter.
  postgres_dir=$(mktemp -d /tmp/switchback-postgres.XXXXXX)
  local password
  password=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
  echo "$password" >"$postgres_dir/password"
  if [ "$(id -u)" = 0 ]; then chown -R nobody "$postgres_dir"; fi
  run_as_postgres_owner "$postgres_bin/initdb" --pgdata "$postgres_dir/data" --username postgres --auth scram-sha-256 \
    --pwfile "$postgres_dir/password" --encoding UTF8 --no-locale --no-sync >/dev/null

  # Postgres cannot pick a port itself. These are below the ephemeral port range.
  for _ in 1 2 3 4 5; do
    postgres_port=$((20000 + RANDOM % 10000))
    if resume_postgres; then
      export SWITCHBACK_TEST_POSTGRES=postgres://postgres:$password@127.0.0.1:$postgres_port/postgres
      return
    fi
  done
  die "Postgres did not start: $(tail -n 5 "$postgres_dir/log")"
}

resume_postgres() {
  run_as_postgres_owner "$postgres_bin/pg_ctl" start --silent --pgdata "$postgres_dir/data" --log "$postgres_dir/log" \
    -o "-p $postgres_port -h 127.0.0.1 -k '' -N 300 $postgres_settings"
}

# Stops without a checkpoint, so that the next start has to recover.
crash_postgres() {
  run_as_postgres_owner "$postgres_bin/pg_ctl" stop --silent --pgdata "$postgres_dir/data" --mode immediate
}

stop_postgres() {
  [ -n "$postgres_dir" ] || return 0
  if [ -f "$postgres_dir/data/postmaster.pid" ]; then crash_postgres || true; fi
  rm -rf "$postgres_dir"
}
