# Compiles the Rust crate and leaves its shared library in this folder.

using Libdl: dlext
using TOML: parsefile

"Clone the repository that Pkg took the package from: Pkg keeps only `bindings/julia`."
function clone_origin()::String
    manifest = parsefile(joinpath(dirname(Base.active_project()), "Manifest.toml"))
    entry = only(manifest["deps"]["Kernfold"])
    haskey(entry, "repo-url") ||
        error("Kernfold's Rust source was not found; set KERNFOLD_CRATE to a checkout of it")
    clone = mktempdir()
    run(`git clone --quiet --no-checkout -- $(entry["repo-url"]) $clone`)
    run(`git -C $clone checkout --quiet $(entry["repo-rev"]) --`)
    return clone
end

function find_crate()::String
    haskey(ENV, "KERNFOLD_CRATE") && return ENV["KERNFOLD_CRATE"]
    checkout = normpath(@__DIR__, "..", "..", "..")
    return isfile(checkout, "include", "kernfold.h") ? checkout : clone_origin()
end

function build()::Nothing
    isnothing(Sys.which("cargo")) &&
        error("Kernfold needs Rust to build, and `cargo` is not on the PATH")
    crate = find_crate()
    manifest = joinpath(crate, "Cargo.toml")
    target = get(ENV, "CARGO_TARGET_DIR", joinpath(crate, "target"))
    run(`cargo build --release --locked --lib --manifest-path $manifest --target-dir $target`)
    library = "libkernfold.$dlext"
    cp(joinpath(target, "release", library), joinpath(@__DIR__, library); force = true)
    return nothing
end

build()
