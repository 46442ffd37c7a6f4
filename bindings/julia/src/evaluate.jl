# The estimate at any points.

const Points = AbstractArray{<:Union{Real,Missing}}

"""
    Kernfold.pdf(fit, x) -> Float64
    Kernfold.pdf(fit, xs; threads = 0, progress = nothing) -> Array{Float64}

The estimated density, which `fit(x)` gives too. NaN gives NaN, and `missing` gives `missing`.
An array, or a broadcast such as `fit.(xs)`, is evaluated in one call to the library.
"""
pdf(fit::Fit, x::Real) = output(Cdouble) do value
    @checked kernfold_fit_pdf(fit::Handle, x::Cdouble, value::Ref{Cdouble})
end
pdf(::Fit, ::Missing) = missing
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
logpdf(::Fit, ::Missing) = missing
logpdf(fit::Fit, xs::Points; exec...) = evaluate(fit, C.QUANTITY_LOG_PDF, xs; exec...)

(fit::Fit)(x; exec...) = pdf(fit, x; exec...)

function evaluate(fit::Fit, quantity::Int, xs::Points; threads::Integer = 0, progress = nothing)
    points = Columns(vec(xs), :xs; missing_as_nan = true)
    values = Vector{Float64}(undef, length(xs))
    with_exec(threads, progress) do exec
        @checked gc_safe = true kernfold_fit_evaluate(
            fit::Handle,
            quantity::Int32,
            points::Ptr{C.Column},
            length(points)::Csize_t,
            values::Ptr{Cdouble},
            length(values)::Csize_t,
            exec::Ref{C.Exec},
        )
    end
    shaped = reshape(values, axes(xs))
    return Missing <: eltype(xs) ? ifelse.(ismissing.(xs), missing, shaped) : shaped
end

# Functions of a fit and a point that also take an array of points.
const Pointwise = Union{typeof(pdf),typeof(logpdf)}

Base.broadcastable(fit::Fit) = Ref(fit)

Base.broadcasted(style::DefaultArrayStyle, fit::Fit, xs) =
    Base.broadcasted(style, pdf, Ref(fit), xs)

function Base.broadcasted(::DefaultArrayStyle{N}, f::Pointwise, fit::Ref{Fit}, xs) where {N}
    # A scalar expression stays fused: `y .= fit.(rand.())` draws anew for each element.
    points = N == 0 ? xs : materialize(xs)
    return N > 0 && points isa Points ? f(fit[], points) : Broadcasted(f, (fit, points))
end
