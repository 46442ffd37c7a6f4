# Julia arrays as the library's strided columns.

const NativeElement = Union{Float64,Float32,Int32,Int64}

element_code(::Type{Float64}) = C.ELEMENT_F64
element_code(::Type{Float32}) = C.ELEMENT_F32
element_code(::Type{Int32}) = C.ELEMENT_I32
element_code(::Type{Int64}) = C.ELEMENT_I64

"""
Columns, with the arrays that they point into; preserve it during a call. It hides the arrays'
types, so the code that takes it is compiled once.
"""
struct Columns
    views::Vector{C.Column}
    owners::Vector{Any}
end

"The columns of `data`, which messages call `name`. A `missing` is an error or becomes NaN."
function Columns(data, name::Symbol; missing_as_nan::Bool = false)
    columns = Columns(C.Column[], Any[])
    for vector in vectors(data, name)
        owner = readable(vector, name, missing_as_nan)
        code = element_code(eltype(owner))
        push!(columns.views, C.Column(pointer(owner), length(owner), stride(owner, 1), code))
        push!(columns.owners, owner)
    end
    return columns
end

Base.length(columns::Columns) = length(columns.views)
Base.pointer(columns::Columns) = pointer(columns.views)
Base.cconvert(::Type{Ptr{C.Column}}, columns::Columns) = columns
Base.unsafe_convert(::Type{Ptr{C.Column}}, columns::Columns) = pointer(columns)

vectors(data::AbstractVector, ::Symbol) = (data,)
vectors(data::AbstractMatrix, ::Symbol) = eachcol(data)
vectors(data::Tuple{Vararg{AbstractVector}}, ::Symbol) = data
vectors(data::AbstractVector{<:AbstractVector}, ::Symbol) = data
vectors(data::Union{Base.SkipMissing,Base.Generator}, name::Symbol) = vectors(collect(data), name)
vectors(data, name::Symbol) = throw(not_a_vector(data, name))

@noinline not_a_vector(data, name::Symbol) =
    ArgumentError("`$name` must be a vector of real numbers, not a $(typeof(data))")

"`vector` itself where the library can read it in place, or else a copy."
function readable(vector::AbstractVector{T}, name::Symbol, missing_as_nan::Bool) where {T}
    native = T <: NativeElement && isconcretetype(T)
    in_place = native && vector isa StridedVector && !iszero(stride(vector, 1))
    return in_place ? vector : floats(vector, name, missing_as_nan)
end

"A range can be longer than memory, and the library would only see it after a copy."
function check_length(values, name::Symbol)::Nothing
    length(values) <= C.MAX_ROWS && return nothing
    throw(ArgumentError("`$name` has $(length(values)) values; the limit is $(C.MAX_ROWS)"))
end

function floats(vector, name::Symbol, missing_as_nan::Bool)::Vector{Float64}
    check_length(vector, name)
    result = Vector{Float64}(undef, length(vector))
    for (position, value) in enumerate(vector)
        result[position] =
            value isa Real ? value :
            ismissing(value) && missing_as_nan ? NaN : throw(not_real(value, name, position))
    end
    return result
end

@noinline not_real(value, name::Symbol, position::Int) =
    ArgumentError("`$name` holds a $(typeof(value)), not a real number (index $position)")
@noinline not_real(::Missing, name::Symbol, position::Int) = ArgumentError(
    "`$name` has a missing value (index $position)" * (name === :x ? "; $DROP_HINT" : ""),
)
