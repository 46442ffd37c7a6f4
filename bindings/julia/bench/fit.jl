# Times the default fit, and the library's share of it:
#     julia --project=bindings/julia bindings/julia/bench/fit.jl

using Kernfold
using Kernfold: C, Handle, libkernfold
using Printf: @printf

"The same fit by a bare call, freed at once."
function bare_fit(x::Vector{Float64})
    fit = Ref(C_NULL)
    status = @ccall libkernfold.kernfold_kde(
        x::Ptr{Cdouble}, length(x)::Csize_t, C_NULL::Ptr{C.Options}, fit::Ref{Handle},
        C_NULL::Ptr{C.Error},
    )::Int32
    status == C.OK || error("the fit failed")
    @ccall libkernfold.kernfold_fit_free(fit[]::Handle)::Cvoid
end

"Microseconds a call, over a batch long enough to include garbage collection."
microseconds(f::F, x::Vector{Float64}, calls::Int) where {F} =
    1e6 / calls * @elapsed foreach(_ -> f(x), 1:calls)

const ROUNDS = 15

peak_megabytes() = Sys.maxrss() / 2^20

kde(randn(100))
before = peak_megabytes()
foreach(_ -> kde(randn(100)), 1:10^5)
@printf("1e5 fits of 100 points raise peak memory by %.0f MB\n", peak_megabytes() - before)

@printf("%9s %12s %12s %7s\n", "n", "kde (µs)", "bare (µs)", "ratio")
for (n, calls) in (100 => 5000, 10^6 => 50)
    x = randn(n)
    rounds = [(microseconds(kde, x, calls), microseconds(bare_fit, x, calls)) for _ in 1:ROUNDS]
    julia, bare = minimum(first, rounds), minimum(last, rounds)
    @printf("%9d %12.1f %12.1f %7.2f\n", n, julia, bare, julia / bare)
end
