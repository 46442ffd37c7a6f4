"""
    kde(x; bandwidth = :auto, kernel = :gaussian, options...) -> Kernfold.Fit

Estimate the density of the sample `x`, any vector of real numbers. Strided vectors of `Float64`,
`Float32`, `Int32` or `Int64` are read in place. See [`Kernfold.Fit`](@ref) for the result.

# Keywords
- `bandwidth`: the kernel's standard deviation, or a method of [`bandwidth`](@ref); or `:local`
  for the bandwidth that is best at each point.
- `adjust = 1`: a factor on the bandwidth, given or selected.
- `adaptive = 0`: a sensitivity in [0, 1], by which kernels widen where the data are sparse.
  `true` means 0.5. With `:auto`, the bandwidth is chosen for the adaptive estimate itself.
- `kernel`: `:gaussian`, `:epanechnikov`, `:biweight`, `:rectangular`, `:triangular`, `:cosine`
  or `:optcosine`.
- `weights`: importance weights, on any scale. Or `counts`: how often each value was observed.
- `bounds`: hard limits `(lower, upper)`, such as `(0, Inf)`. The estimate has no mass beyond
  them, and an observation there is an error.
- `boundary = :linear`: the linear boundary kernel, which keeps the density's level and slope at
  a bound; or `:reflect`. With `periodic = true` the bounds join instead, as for angles.
- `chain`: says that the observations are successive MCMC draws, so that selectors and bands allow
  for their dependence. It is `true` for one chain, a vector with a label of any type for each
  draw, or `:columns` if `x` is an iterations × chains matrix or a list of vectors.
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

kde(rand(1000, 4); chain = :columns, bounds = (0, 1))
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
        adopt(handle, window)
    end
    return check_window(fit, request)
end

"""
    kde_each(x, bandwidths; options...) -> Vector{Kernfold.Fit}

An estimate for each of the numbers `bandwidths`, from one pass over the data, to choose between
by eye. The options are those of [`kde`](@ref).

# Examples
```julia
x = randn(1000)
fits = kde_each(x, bandwidth(x) .* [0.5, 1, 2])
```
"""
function kde_each(
    x, bandwidths::Union{AbstractVector,Tuple}; from = nothing, to = nothing, n = nothing,
    cut = nothing, options...,
)
    hs = floats(bandwidths, :bandwidths, false)
    return fit_each(Request(x, :auto; options...), hs, window(from, to, n, cut))
end

function fit_each(request::Request, bandwidths::Vector{Float64}, window::C.Window)::Vector{Fit}
    handles = similar(bandwidths, Handle)
    fits = submit(request) do sample, options
        @checked gc_safe = true kernfold_fit_each(
            sample::Ref{C.Sample}, options::Ref{C.Options}, bandwidths::Ptr{Cdouble},
            length(bandwidths)::Csize_t, handles::Ptr{Handle},
        )
        [adopt(handle, window) for handle in handles]
    end
    return [check_window(fit, request) for fit in fits]
end

# The stored form measures the memory held, for about 3% of the time of a fit.
adopt(handle::Handle, window::C.Window) = Fit(handle, with_stored_form(length, handle), window)

"A bad window must fail at once, not at the first use of `fit.x`."
function check_window(fit::Fit, request::Request)::Fit
    getfield(fit, :window) === default_window() || own_nodes(fit, request.threads, request.progress)
    return fit
end
