# Hard limits on the variable, and what the estimate does at them.

boundary_code(name::Name)::Int32 =
    output(code -> @checked(kernfold_boundary_parse(name::Cstring, code::Ref{Int32})), Int32)

boundary_name(code::Int32) = symbol(@ccall libkernfold.kernfold_boundary_name(code::Int32)::Cstring)

"Set the bounds, and return any memory that `options` now points into."
function set_support!(options::C.Options, bounds, boundary::Optional{Name}, periodic::Bool)
    default = periodic ? C.BOUNDARY_PERIODIC : C.BOUNDARY_LINEAR
    code = isnothing(boundary) ? default : boundary_code(boundary)
    periodic && code != default &&
        throw(ArgumentError("`periodic = true` cannot be combined with `boundary = :$boundary`"))
    support = [C.Support(limits(bounds)..., code)]
    options.support = pointer(support)
    return support
end

function set_support!(::C.Options, ::Nothing, boundary::Optional{Name}, periodic::Bool)::Nothing
    periodic && throw(ArgumentError("`periodic` needs `bounds`"))
    isnothing(boundary) || throw(ArgumentError("`boundary` needs `bounds`"))
    return nothing
end

limits(support::C.Support) = (support.lower, support.upper)

function limits(bounds)::NTuple{2,Float64}
    is_pair = bounds isa Union{Tuple,AbstractVector} && length(bounds) == 2
    is_pair && all(bound -> bound isa Optional{Real}, bounds) ||
        throw(ArgumentError("`bounds` must be two numbers, such as `(0, 1)` or `(0, Inf)`"))
    return something(first(bounds), -Inf), something(last(bounds), Inf)
end
