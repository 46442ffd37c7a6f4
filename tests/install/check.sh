#!/bin/sh
# Installs the library as users do, and runs LSCV on Old Faithful by each route, away from the
# checkout. Run it by `make test-install`.
set -eu

root=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix=$scratch/prefix

# The command must end its output with the bandwidth that a direct sum in R gives, within 0.1%.
selects() {
    "$@" <"$root/tests/data/eruptions.txt" >"$scratch/output"
    awk -v command="$*" '{ h = $NF } END {
        print command ": " h
        exit !((h / 0.102627 - 1) ^ 2 < 1e-6)
    }' "$scratch/output"
}

# example LANGUAGE PAGE: the first example in that language on a page of the manual.
example() {
    sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/p" "$root/$2" | sed '1d;/^```$/,$d'
}

# Staged, then moved into place, as a package manager would do it.
make --silent install DESTDIR="$scratch/stage" PREFIX="$prefix"
test ! -e "$prefix"
mv "$scratch/stage$prefix" "$prefix"

cp -R tests/install/cmake tests/install/rust bindings/c/demo.c "$scratch"
cp bindings/c/demo.c "$scratch/cmake"
cd "$scratch"

echo "The shared library exports the header's functions and nothing else"
grep -v '^ *//' "$prefix/include/kernfold.h" | grep -o 'kernfold_[a-z_]*(' | tr -d '(' | sort >declared
nm -D --defined-only "$prefix/lib/libkernfold.so" | awk '{ print $3 }' | sort | diff declared -

echo "pkg-config"
export PKG_CONFIG_PATH="$prefix/lib/pkgconfig"
shared="$(pkg-config --cflags --libs kernfold) -Wl,-rpath,$prefix/lib"
cc demo.c -o shared $shared
readelf -d shared | grep -q 'NEEDED.*libkernfold\.so\.[0-9]'
selects ./shared
cc -static demo.c -o static $(pkg-config --static --cflags --libs kernfold) -Wl,--gc-sections
selects ./static

echo "The manual's examples"
for page in README.md docs/c.md; do
    example c $page | cc -std=c99 -x c - -o example $shared
    ./example
    example cpp $page | c++ -std=c++17 -x c++ - -o example $shared
    ./example
done

echo "CMake"
cmake -S cmake -B build -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build build >/dev/null
selects build/shared_cpp

make --silent -C "$root" uninstall PREFIX="$prefix"
test -z "$(find "$prefix" ! -type d)"
selects build/static_c

echo "Cargo"
# A new repository of the working tree, so that changes not yet committed are tested too.
git init --quiet --bare repository
snapshot() {
    git -C "$root" --git-dir="$scratch/repository" --work-tree="$root" \
        -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false "$@"
}
snapshot add --all
snapshot commit --quiet --message Snapshot
# The lock file keeps the dependencies at the versions that are already compiled.
cp "$root/Cargo.lock" rust
(cd rust && cargo add --quiet kernfold --git "file://$scratch/repository" && selects cargo run --quiet)
cd "$root"
cargo package --quiet --locked --allow-dirty
