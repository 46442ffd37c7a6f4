#!/bin/sh
# Tests the Julia package in the checkout, then installs it from a git URL as a user would.
# Needs no network for Julia, and leaves the user's depot alone. JULIA names the program.
set -eu

root=$(cd "$(dirname "$0")/../../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Both builds share a target folder, so the dependencies are compiled once at most.
mkdir -p "${CARGO_TARGET_DIR:=$root/target}"
CARGO_TARGET_DIR=$(cd "$CARGO_TARGET_DIR" && pwd)
export CARGO_TARGET_DIR JULIA_DEPOT_PATH="$work/depot:" JULIA_PKG_OFFLINE=true JULIA_PKG_SERVER=
export JULIA_PKG_PRECOMPILE_AUTO=0
unset KERNFOLD_CRATE JULIA_LOAD_PATH

# Pkg downloads the General registry unless it finds another.
mkdir -p "$work/depot/registries/Empty"
cat >"$work/depot/registries/Empty/Registry.toml" <<EOF
name = "Empty"
uuid = "00000000-0000-4000-8000-000000000000"
[packages]
EOF

run_julia() {
    "${JULIA:-julia}" --startup-file=no "$@"
}

run_julia --project="$work/tested" -e '
    import Pkg
    Pkg.develop(path = ARGS[1])
    Pkg.build("Kernfold"; verbose = true)
    Pkg.test("Kernfold"; julia_args = ["--threads=2"])
' "$root/bindings/julia"

# The repository holds the working tree, so that uncommitted changes are what is installed.
git init --quiet --bare "$work/kernfold.git"
snapshot() {
    git -C "$root" --git-dir="$work/kernfold.git" --work-tree="$root" \
        -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false "$@"
}
snapshot add --all
snapshot commit --quiet --message "Snapshot"

cd "$work"
run_julia --project="$work/installed" -e '
    import Pkg
    Pkg.add(url = ARGS[1], subdir = "bindings/julia")
    using Kernfold
    fit = kde(parse.(Float64, readlines(ARGS[2])); bandwidth = :lscv)
    display(fit)
    isapprox(fit.bandwidth, 0.102627; rtol = 1e-3) || error("wrong LSCV bandwidth")
' "file://$work/kernfold.git" "$root/tests/data/eruptions.txt"
run_julia --project="$work/installed" "$root/bindings/julia/examples/distributed.jl"
"$root/tests/manual.sh" julia "${JULIA:-julia}" --startup-file=no --project="$work/installed"
