# The kernel estimate at any points.

"""
    Kernfold.pdf(fit, x) -> Float64
    Kernfold.pdf(fit, xs; threads = 0, progress = nothing) -> Array{Float64}

The estimated density, which `fit(x)` gives too. NaN gives NaN, and `missing` gives `missing`.
An array, or a broadcast such as `fit.(xs)`, is evaluated in one call to the library.
"""
pdf(fit::Fit, x::Real) = output(Cdouble) do value
    @checked kernfold_fit_pdf(fit::Handle, x::Cdouble, value::Ref{Cdouble})
end
pdf(::Estimate, ::Missing) = missing
pdf(fit::Fit, xs::Points; exec...) = evaluate(fit, C.QUANTITY_PDF, xs; exec...)

"""
    Kernfold.logpdf(fit, x) -> Float64
    Kernfold.logpdf(fit, xs; threads = 0, progress = nothing) -> Array{Float64}

The log of [`Kernfold.pdf`](@ref). With the Gaussian kernel it stays finite and accurate in the
far tails, where the density itself underflows.
"""
logpdf(fit::Fit, x::Real) = output(Cdouble) do value
    @checked kernfold_fit_log_pdf(fit::Handle, x::Cdouble, value::Ref{Cdouble})
end
logpdf(::Estimate, ::Missing) = missing
logpdf(fit::Fit, xs::Points; exec...) = evaluate(fit, C.QUANTITY_LOG_PDF, xs; exec...)

"""
    Kernfold.cdf(fit, x) -> Float64
    Kernfold.cdf(fit, xs; threads = 0, progress = nothing) -> Array{Float64}

The estimated probability at or below `x`. Statistics' `quantile(fit, p)` is its inverse.
"""
cdf(fit::Fit, x::Real) = output(Cdouble) do value
    @checked kernfold_fit_cdf(fit::Handle, x::Cdouble, value::Ref{Cdouble})
end
cdf(::Fit, ::Missing) = missing
cdf(fit::Fit, xs::Points; exec...) = evaluate(fit, C.QUANTITY_CDF, xs; exec...)

"""
    Kernfold.derivative(fit, x; order = 1) -> Float64
    Kernfold.derivative(fit, xs; order = 1, threads = 0, progress = nothing) -> Array{Float64}

The density's first or second derivative, taken from inside at a bound. The rectangular kernel
has neither; the second needs the Gaussian, biweight or cosine kernel.
"""
function derivative(fit::Fit, x; order::Integer = 1, exec...)
    order in 1:2 || throw(ArgumentError("`order` must be 1 or 2; got $order"))
    quantity = order == 1 ? C.QUANTITY_DERIVATIVE : C.QUANTITY_SECOND_DERIVATIVE
    return evaluate(fit, quantity, x; exec...)
end

"""
    local_bandwidth(fit, x) -> Float64
    local_bandwidth(fit, xs; threads = 0, progress = nothing) -> Array{Float64}

The bandwidth at `x`: h(x) for a `:local` fit, the bandwidth that an observation at `x` gets in an
adaptive one, and `fit.bandwidth` in any other.
"""
local_bandwidth(fit::Fit, x; exec...) = evaluate(fit, C.QUANTITY_BANDWIDTH, x; exec...)

evaluate(fit::Fit, quantity::Int, x; options...) =
    at_points((call...) -> write_quantity(fit, quantity, 1, call...), x; options...)

function write_quantity(
    fit::KernelFit, quantity::Int, dimensions::Int, points, values::Output, exec::C.Exec,
)::Nothing
    @checked own_labels(fit) gc_safe = true kernfold_fit_evaluate(
        fit::Handle, quantity::Int32, points::Ptr{C.Column}, dimensions::Csize_t,
        values::Ptr{Cdouble}, length(values)::Csize_t, exec::Ref{C.Exec},
    )
end

# Functions of a fit and a point that also take an array of points.
const Pointwise = Union{map(typeof, (pdf, logpdf, cdf, derivative, local_bandwidth))...}

Base.broadcasted(style::DefaultArrayStyle, f::Pointwise, fit::Ref{<:Estimate}, xs) =
    broadcast_whole(style, f, fit, xs)
