# What kernel and parametric fits share: they are called and broadcast like a density function.

abstract type Estimate end

const Points = AbstractArray{<:Union{Real,Missing}}

(fit::Estimate)(x; exec...) = pdf(fit, x; exec...)

Base.setproperty!(::Estimate, ::Symbol, _) = throw(ArgumentError("a fit cannot be changed"))

@noinline no_property(fit::Estimate, name::Symbol) =
    ArgumentError("a fit has no `$name`; it has $(join(propertynames(fit), ", "))")

"What `write(points::Columns, values, exec::C.Exec)` gives for `xs`, in the shape of `xs`."
function at_points(write::F, xs::Points; threads::Integer = 0, progress = nothing) where {F}
    points = Columns(vec(xs), :xs; missing_as_nan = true)
    values = Vector{Float64}(undef, length(xs))
    with_exec(exec -> write(points, values, exec), threads, progress)
    shaped = reshape(values, axes(xs))
    return Missing <: eltype(xs) ? ifelse.(ismissing.(xs), missing, shaped) : shaped
end

# One point needs neither threads nor cancelling.
function at_points(write::F, x::Real)::Float64 where {F}
    point, value = Ref{Cdouble}(x), Ref{Cdouble}()
    GC.@preserve point begin
        column = C.Column(pointer_from_objref(point), 1, 1, C.ELEMENT_F64)
        write(Ref(column), value, C.Exec(1, C_NULL, C_NULL))
    end
    return value[]
end

at_points(_, ::Missing) = missing

Base.broadcastable(fit::Estimate) = Ref(fit)

Base.broadcasted(style::DefaultArrayStyle, fit::Estimate, xs) =
    Base.broadcasted(style, pdf, Ref(fit), xs)

"`f.(fit, xs)` as the one call `f(fit, xs)`, where the points are an array."
function broadcast_whole(::DefaultArrayStyle{N}, f::F, fit::Ref{<:Estimate}, xs) where {N,F}
    # A scalar expression stays fused: `y .= fit.(rand.())` draws anew for each element.
    points = N == 0 ? xs : materialize(xs)
    return N > 0 && points isa Points ? f(fit[], points) : Broadcasted(f, (fit, points))
end
