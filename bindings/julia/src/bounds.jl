# Hard limits on the variables, and what the estimate does at them.

boundary_code(name::Name)::Int32 =
    output(code -> @checked(kernfold_boundary_parse(name::Cstring, code::Ref{Int32})), Int32)

boundary_name(code::Int32) = symbol(@ccall libkernfold.kernfold_boundary_name(code::Int32)::Cstring)

"The support along each axis, or `nothing` if no bounds are given."
function supports(bounds, boundary, periodic, labels::Labels)::Vector{C.Support}
    is_plain = length(labels) == 1 && bounds isa Sequence && length(bounds) != 1
    ranges = is_plain ? (bounds,) : per_axis(bounds, :bounds, labels)
    boundaries = where_bounded(boundary, :boundary, ranges, labels)
    periods = where_bounded(periodic, :periodic, ranges, labels)
    return [axis_support(ranges[i], boundaries[i], periods[i]) for i in eachindex(labels)]
end

function supports(::Nothing, boundary, periodic, ::Labels)::Nothing
    no_support(boundary, periodic)
    return nothing
end

"Those of a corner plot's panel, which are already worked out."
supports(given::Vector{C.Support}, ::Nothing, ::Bool, ::Labels) = given

"As `per_axis`, but a single value is for the axes that have bounds."
where_bounded(setting, keyword::Symbol, _, labels::Labels) = per_axis(setting, keyword, labels)
where_bounded(setting::Union{Name,Bool,Nothing}, ::Symbol, ranges, ::Labels) =
    map(range -> isnothing(range) ? nothing : setting, ranges)

function axis_support(bounds, boundary::Optional{Name}, periodic::Optional{Bool})::C.Support
    isnothing(bounds) && return no_support(boundary, periodic)
    default = periodic === true ? C.BOUNDARY_PERIODIC : C.BOUNDARY_LINEAR
    code = isnothing(boundary) ? default : boundary_code(boundary)
    periodic === true && code != default &&
        throw(ArgumentError("`periodic = true` cannot be combined with `boundary = :$boundary`"))
    return C.Support(limits(bounds)..., code)
end

axis_support(_, boundary, periodic) = throw(ArgumentError(
    "`boundary` must be a name, and `periodic` true or false; got $boundary and $periodic",
))

function no_support(boundary, periodic)::C.Support
    periodic in (false, nothing) || throw(ArgumentError("`periodic` needs `bounds`"))
    isnothing(boundary) || throw(ArgumentError("`boundary` needs `bounds`"))
    return C.Support(-Inf, Inf, C.BOUNDARY_LINEAR)
end

limits(support::C.Support) = (support.lower, support.upper)

function limits(bounds)::NTuple{2,Float64}
    is_pair = bounds isa Sequence && length(bounds) == 2
    is_pair && all(bound -> bound isa Optional{Real}, bounds) || throw(ArgumentError(
        "`bounds` must be two numbers for each axis that has any, such as `(0, 1)` for one " *
        "variable and `[(0, Inf), nothing]` for two",
    ))
    return something(first(bounds), -Inf), something(last(bounds), Inf)
end
