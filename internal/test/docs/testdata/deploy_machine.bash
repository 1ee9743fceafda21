# Stands in for the machine that deploy.md is followed on. ROOT is a folder in place of /.
set -euo pipefail

sudo() { "$@"; }

# Does what systemd would with a unit's credentials, variables and command. The sandbox is left out.
systemctl() {
  [[ $1 == enable && $2 == --now ]]
  local credentials=$ROOT/credentials/$3 variables=(LATCH_BREACH_SOURCE=off) command key value
  mkdir -p "$credentials"
  while IFS='=' read -r key value; do
    case $key in
      LoadCredential) cp "${value#*:}" "$credentials/${value%%:*}" ;;
      Environment) variables+=("${value//%d/$credentials}") ;;
      EnvironmentFile) mapfile -t -O "${#variables[@]}" variables <"$value" ;;
      ExecStart) read -ra command <<<"$value" ;;
    esac
  done <"$ROOT/etc/systemd/system/$3.service"
  env -i "${variables[@]}" "${command[@]}" &
}

# The console runs until it is stopped.
latch() {
  if [[ $1 == console ]]; then command latch "$@" & else command latch "$@"; fi
}
