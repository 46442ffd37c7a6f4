"""
    kde(x; bandwidth = :auto, kernel = :gaussian, options...) -> Kernfold.Fit

Estimate the density of the sample `x`, any vector of real numbers. Strided vectors of `Float64`,
`Float32`, `Int32` or `Int64` are read in place. See [`Kernfold.Fit`](@ref) for the result.

# Keywords
- `bandwidth`: the kernel's standard deviation, or a method of [`bandwidth`](@ref).
- `adjust = 1`: a factor on the bandwidth, given or selected.
- `kernel`: `:gaussian`, `:epanechnikov`, `:biweight`, `:rectangular`, `:triangular`, `:cosine`
  or `:optcosine`.
- `weights`: importance weights, on any scale. Or `counts`: how often each value was observed.
- `drop_non_finite = false`: drop missing, NaN and infinite observations, and note how many.
- `tol = 1e-4`: the greatest error, as a fraction of the estimate's peak; 0 is the direct sum.
- `from`, `to`, `n`, `cut`: the window of `fit.x` and `fit.y`, as for [`nodes`](@ref). They do
  not change the estimate.
- `threads = 0`: the most threads to use, or 0 for automatic. The result is the same.
- `progress`: a function that is told the fraction done, now and then in a long call. An
  exception from it cancels the call and reaches the caller, as Ctrl-C does.

# Examples
```julia
fit = kde(randn(1000))
fit(0.5)        # the density at a point
fit.(-1:0.1:1)  # at many points
fit.x, fit.y    # a curve to plot
```
"""
function kde(
    x; bandwidth::Bandwidth = :auto, from = nothing, to = nothing, n = nothing, cut = nothing,
    options...,
)
    return fit_new(Request(x, bandwidth; options...), window(from, to, n, cut))
end

function fit_new(request::Request, window::C.Window)::Fit
    fit = submit(request) do sample, options
        handle = output(Handle) do fit
            @checked gc_safe = true kernfold_fit_new(
                sample::Ref{C.Sample}, options::Ref{C.Options}, fit::Ref{Handle},
            )
        end
        # The stored form measures the memory held, for about 3% of the time of a fit.
        Fit(handle, with_stored_form(length, handle), window)
    end
    # A bad window must fail here, not at the first use of `fit.x`.
    window === default_window() || own_nodes(fit, request.threads, request.progress)
    return fit
end
