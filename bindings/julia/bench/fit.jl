# Times the default fit, the library's share of it, and each feature beside it:
#     julia --project=bindings/julia bindings/julia/bench/fit.jl

using Kernfold
using Kernfold: C, Handle, cdf, derivative, libkernfold, modes
using Printf: @printf
using Statistics: mean, median, quantile, var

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

"The least times of `f` and `g`. They take turns, so that both meet the same load."
function least_times(f::F, g::G, x::Vector{Float64}, calls::Int) where {F,G}
    rounds = [(microseconds(f, x, calls), microseconds(g, x, calls)) for _ in 1:ROUNDS]
    return minimum(first, rounds), minimum(last, rounds)
end

peak_megabytes() = Sys.maxrss() / 2^20

kde(randn(100))
before = peak_megabytes()
foreach(_ -> kde(randn(100)), 1:10^5)
@printf("1e5 fits of 100 points raise peak memory by %.0f MB\n", peak_megabytes() - before)

@printf("%9s %12s %12s %7s\n", "n", "kde (µs)", "bare (µs)", "ratio")
for (n, calls) in (100 => 5000, 10^6 => 50)
    julia, bare = least_times(kde, bare_fit, randn(n), calls)
    @printf("%9d %12.1f %12.1f %7.2f\n", n, julia, bare, julia / bare)
end

const METHODS = (:lscv, :lcv, :sj, :sj_dpi, :bcv, :local)

"Each feature as a function of the data. Queries are on a fit that has answered one before."
function features(x::Vector{Float64})::Vector{Pair{String,Function}}
    fit, positive, probabilities = kde(x), exp.(x), rand(length(x))
    draws, names = reshape(x, :, 4), repeat(["a", "b", "c", "d"]; inner = length(x) ÷ 4)
    bandwidths = fit.bandwidth .* [0.25, 0.5, 1, 2, 4]
    return [
        ["bandwidth = :$bandwidth" => x -> kde(x; bandwidth) for bandwidth in METHODS]
        "adaptive" => x -> kde(x; adaptive = true)
        "bounds, on uniform data" => _ -> kde(probabilities; bounds = (0, 1))
        "the same, reflected" => _ -> kde(probabilities; bounds = (0, 1), boundary = :reflect)
        "the same, periodic" => _ -> kde(probabilities; bounds = (0, 1), periodic = true)
        "chain = true" => x -> kde(x; chain = true)
        "chain = :columns" => _ -> kde(draws; chain = :columns)
        "chain of strings" => x -> kde(x; chain = names)
        "chain and bounds" => _ -> kde(probabilities; chain = true, bounds = (0, 1))
        "kde_each, 5 bandwidths" => x -> kde_each(x, bandwidths)
        "fit_dist, normal" => x -> fit_dist(x, :normal)
        "fit_dist, gamma" => _ -> fit_dist(positive, :gamma)
        "fit, then median" => x -> median(kde(x))
        "pdf at n points" => x -> fit(x)
        "cdf at n points" => x -> cdf(fit, x)
        "derivative at n points" => x -> derivative(fit, x)
        "n quantiles" => _ -> quantile(fit, probabilities)
        "n draws" => x -> rand(fit, length(x))
        "mean and var" => _ -> (mean(fit), var(fit))
        "modes" => _ -> modes(fit)
        "hdr" => _ -> hdr(fit)
        "bands" => _ -> bands(fit)
    ]
end

function cost_in_fits(f::F, x::Vector{Float64}, calls::Int)::Float64 where {F}
    feature, default = least_times(f, kde, x, calls)
    return feature / default
end

@printf("\n%-28s %10s %10s\n", "Time over the default fit's", "n = 100", "n = 1e6")
small, large = randn(100), randn(10^6)
for ((name, on_small), (_, on_large)) in zip(features(small), features(large))
    costs = cost_in_fits(on_small, small, 20), cost_in_fits(on_large, large, 1)
    @printf("%-28s %10.2f %10.2f\n", name, costs...)
end
