# Fits in a row leak nothing: after a warm-up, resident memory stays flat.

using Kernfold
using Random: Xoshiro
using Test: @test

"Over 1e5 fits, this is 40 bytes each."
const ALLOWED_MEGABYTES = 4

function resident_megabytes()::Float64
    # The first collection runs the finalizers, and the second frees their objects.
    GC.gc()
    GC.gc()
    # Dead fits wait for the collector, and malloc keeps their pages unless it is asked.
    @ccall malloc_trim(0::Csize_t)::Cint
    kilobytes = match(r"VmRSS:\s*(\d+)", read("/proc/self/status", String))[1]
    return parse(Int, kilobytes) * 1024 / 1e6
end

function after(work::Function, count::Int)::Float64
    foreach(_ -> work(), 1:count)
    return resident_megabytes()
end

function check_flat(work::Function, name::String, count::Int)::Nothing
    before = after(work, count)
    growth = after(work, count) - before
    println("Julia, $count $name: $(round(growth; digits = 1)) MB")
    @test growth < ALLOWED_MEGABYTES
    return nothing
end

const ROWS = randn(Xoshiro(1), 100, 2)
const X = ROWS[:, 1]

check_flat(() -> kde(X).y, "fits with their nodes", 10^5)
check_flat(() -> kde(ROWS; bandwidth = 0.5, n = 32).z, "2-D fits", 2000)
