#!/bin/sh
# C, R and Julia must give the same bits, each with a different number of threads. Run it by
# `make test-same-bits`, which passes write.c, compiled.
set -eu

root=$PWD
here=$root/tests/same_bits
write_c=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir c r julia library
cp "$here/cases.txt" "$here/joint_cases.txt" .
Rscript "$here/samples.R"

"$write_c"

R CMD INSTALL --clean --no-docs --library=library "$root/bindings/r"
R_LIBS=library Rscript "$here/write.R"

# The package needs only standard libraries, so its own folder serves as the project.
for script in "$root/bindings/julia/deps/build.jl" "$here/write.jl"; do
    JULIA_DEPOT_PATH="$scratch/depot:" JULIA_LOAD_PATH="$root/bindings/julia:@stdlib" \
        "$JULIA" --startup-file=no "$script"
done

diff --recursive c r
diff --recursive c julia
cases=$(sed -s 1d cases.txt joint_cases.txt | wc -l)
test "$(find c -type f ! -empty | wc -l)" -eq "$cases"
echo "C, R and Julia give the same bits in $cases cases"
