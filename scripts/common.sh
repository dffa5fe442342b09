# Sourced by the scripts that regenerate results/.
#
#   KOLMOS   the command to run [default: a fresh release build]
#   RESULTS  where to write [default: results]
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Prints stdin and this file's variable list as the usage message, and exits with status 2.
exit_with_usage() {
    { cat && sed -n '2,4s/^#//p' "$root/scripts/common.sh"; } >&2
    exit 2
}

# Sets KOLMOS and RESULTS to absolute paths, building the binary and creating the directory if needed.
prepare_environment() {
    if [[ -z ${KOLMOS:-} ]]; then
        cargo build --quiet --release --manifest-path "$root/Cargo.toml"
        KOLMOS=${CARGO_TARGET_DIR:-$root/target}/release/kolmos
    fi
    mkdir -p "${RESULTS:=$root/results}"
    KOLMOS=$(realpath "$(command -v "$KOLMOS")")
    RESULTS=$(realpath "$RESULTS")
    export KOLMOS RESULTS
}
