# A joint fit at any points, and what only a joint fit has: marginals and contours.

const Coordinate = Union{Real,Missing}

(fit::JointFit)(x::Coordinate, y::Coordinate, z::Coordinate...) = pdf(fit, (x, y, z...))

for (query, quantity) in (
    :pdf => C.QUANTITY_PDF, :logpdf => C.QUANTITY_LOG_PDF, :local_bandwidth => C.QUANTITY_BANDWIDTH,
)
    @eval $query(fit::JointFit, points; exec...) = evaluate(fit, $quantity, points; exec...)
    @eval $query(::JointFit, ::Missing) = missing
    @eval $query(fit::JointFit, x::Coordinate, y::Coordinate, z::Coordinate...) =
        $query(fit, (x, y, z...))
end

const Point = Union{Tuple{Vararg{Coordinate}},AbstractVector{<:Coordinate},Real}
const NamedPoint = NamedTuple{<:Any,<:Tuple{Vararg{Coordinate}}}

function evaluate(fit::JointFit{D}, quantity::Int, point::Point) where {D}
    length(point) == D ||
        throw(DimensionMismatch("a point of this fit has $D coordinates; got $(length(point))"))
    any(ismissing, point) && return missing
    coordinates = Ref(NTuple{D,Float64}(point))
    GC.@preserve coordinates begin
        start = Ptr{Float64}(pointer_from_objref(coordinates))
        column(axis) = C.Column(start + (axis - 1) * sizeof(Float64), 1, 1, C.ELEMENT_F64)
        columns = Ref(ntuple(column, Val(D)))
        return output(Cdouble) do value
            write_quantity(fit, quantity, D, columns, value, C.Exec(1, C_NULL, C_NULL))
        end
    end
end

evaluate(fit::JointFit, quantity::Int, point::NamedPoint) =
    evaluate(fit, quantity, values(point)[matching(fit, Labels(collect(keys(point))))])

evaluate(::JointFit, ::Int, ::AbstractVector{<:AbstractVector}; exec...) = throw(ArgumentError(
    "a vector of vectors could be rows or columns; broadcast over points, as in `fit.(points)`, " *
    "or pass columns as a tuple",
))

function evaluate(fit::JointFit, quantity::Int, data; threads::Integer = 0, progress = nothing)
    table = tabulate(data)
    ordered = table isa Table ? table[matching(fit, table.labels)] : table
    points = Columns(ordered, :points; missing_as_nan = true)
    values = filled(isempty(points.views) ? 0 : Int(first(points.views).length)) do room
        with_exec(threads, progress) do exec
            write_quantity(fit, quantity, length(points), points, room, exec)
        end
    end
    given = vectors(ordered, :points)
    any(column -> Missing <: eltype(column), given) || return values
    return ifelse.(mapreduce(column -> ismissing.(column), .|, given), missing, values)
end

"Where the fit's axes are among columns with these labels."
function matching(fit::JointFit, labels::Labels)::Vector{Int}
    has_names(own_labels(fit)) || return eachindex(labels)
    return map(own_labels(fit)) do name
        @something findfirst(==(name), labels) throw(ArgumentError("the points have no `$name`"))
    end
end

# Each element is one point, so there is no array of points to hand over whole.
broadcast_whole(::DefaultArrayStyle{N}, f::F, fit::Ref{<:JointFit}, points) where {N,F} =
    Broadcasted(f, (fit, points))

@noinline needs_marginal(query::String) =
    ArgumentError("$query is for a fit of one variable; take `marginal(fit, axis)` first")

cdf(::JointFit, arguments...; options...) = throw(needs_marginal("`cdf`"))
derivative(::JointFit, arguments...; options...) = throw(needs_marginal("`derivative`"))
bands(::JointFit, arguments...; options...) = throw(needs_marginal("`bands`"))

"""
    marginal(fit, axes...; threads = 0, progress = nothing)

The fit of some of a joint fit's axes, given by position or name, in that order and at the same
bandwidth. One axis gives a [`Kernfold.Fit`](@ref). To select a bandwidth for those axes alone,
call [`kde`](@ref) on their columns, as [`corner`](@ref) does.
"""
marginal(fit::KernelFit, axes::Union{Integer,Name}...; exec...) = marginal(fit, axes; exec...)

function marginal(fit::KernelFit, axes::Sequence; threads::Integer = 0, progress = nothing)
    labels = own_labels(fit)
    chosen = Int[position_of(axis, :axes, labels) for axis in axes]
    handle = output(Handle) do made
        with_exec(threads, progress) do exec
            @checked labels gc_safe = true kernfold_fit_marginal(
                fit::Handle, Csize_t.(chosen .- 1)::Ptr{Csize_t}, length(chosen)::Csize_t,
                exec::Ref{C.Exec}, made::Ref{Handle},
            )
        end
    end
    kept = has_names(labels) ? labels[chosen] : Labels(eachindex(chosen))
    return adopt(axis_count(length(axes)), handle, fill(default_window(), length(axes)), kept)
end

const Line = @NamedTuple{prob::Float64, level::Float64, x::Vector{Float64}, y::Vector{Float64}}

"""
    contours(fit, prob = 0.95; threads = 0, progress = nothing)

The lines around the smallest region of a 2-D fit that holds the probability `prob`, or each of
several. Each line is a row `(; prob, level, x, y)`. It ends on its first vertex, and runs along any
bound that the region meets. It does not depend on the fit's window.
"""
contours(fit::KernelFit, probs::Sequence; exec...) =
    Line[line for prob in probs for line in contours(fit, prob; exec...)]

function contours(
    fit::KernelFit, prob::Real = 0.95; threads::Integer = 0, progress = nothing,
)::Vector{Line}
    count_table!(fit)
    contour = Ref(C_NULL)
    try
        with_exec(threads, progress) do exec
            @checked gc_safe = true kernfold_fit_contour(
                fit::Handle, prob::Cdouble, exec::Ref{C.Exec}, contour::Ref{Handle},
            )
        end
        level, count = Ref{Cdouble}(), Ref{Csize_t}()
        @checked kernfold_contour_describe(
            contour[]::Handle, level::Ref{Cdouble}, count::Ref{Csize_t},
        )
        return [Line((prob, level[], copy_line(contour[], i)...)) for i in 1:Int(count[])]
    finally
        @ccall libkernfold.kernfold_contour_free(contour[]::Handle)::Cvoid
    end
end

function copy_line(contour::Handle, index::Int)::NTuple{2,Vector{Float64}}
    vertices = lent(C.Vertex) do items, count
        @checked kernfold_contour_line(
            contour::Handle, (index - 1)::Csize_t, items::Ref{Ptr{C.Vertex}}, count::Ref{Csize_t},
        )
    end
    return [vertex.x for vertex in vertices], [vertex.y for vertex in vertices]
end
