# A throwaway PostgreSQL cluster on loopback. `start_postgres` exports RTREE_TEST_POSTGRES, and with
# that set, a test that cannot reach the server fails.

postgres_programs() { compgen -G '/usr/lib/postgresql/*/bin/initdb' | sort -V | tail -1 | xargs -r dirname; }

# The server refuses to run as root.
as_cluster_owner() {
  (cd / && if [ "$(id -u)" = 0 ]; then runuser -u postgres -- "$@"; else "$@"; fi)
}

start_postgres() {
  local sudo port password
  if [ -z "$(postgres_programs)" ]; then
    sudo=$([ "$(id -u)" = 0 ] || echo sudo)
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y postgresql >/dev/null
  fi
  port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
  password=$(python3 -c 'import secrets; print(secrets.token_hex())')
  cluster=$(as_cluster_owner env -u TMPDIR mktemp -d)
  echo "$password" >"$cluster/password"
  as_cluster_owner "$(postgres_programs)/initdb" -D "$cluster/data" -U postgres --no-sync \
    -A scram-sha-256 --pwfile "$cluster/password" -E UTF8 --locale C.UTF-8 >/dev/null
  as_cluster_owner "$(postgres_programs)/pg_ctl" start -s -w -D "$cluster/data" -l "$cluster/log" \
    -o "-h 127.0.0.1 -p $port -k '' -F"
  export RTREE_TEST_POSTGRES="postgresql://postgres:$password@127.0.0.1:$port/postgres"
}

stop_postgres() {
  if [ -n "${cluster:-}" ]; then
    as_cluster_owner "$(postgres_programs)/pg_ctl" stop -s -m immediate -D "$cluster/data" || true
    rm -rf "$cluster"
  fi
}
cluster=
