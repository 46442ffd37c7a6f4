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
    labels::Labels
end

"The columns of `data`, which messages call `name`. A `missing` is an error or becomes NaN."
function Columns(data, name::Symbol; missing_as_nan::Bool = false)
    given = vectors(data, name)
    columns = Columns(C.Column[], Any[], labels_of(data, length(given)))
    for (vector, label) in zip(given, columns.labels)
        owner = readable(vector, name, missing_as_nan, label)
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
vectors(rows::AbstractVector{<:NTuple{N,Any}}, ::Symbol) where {N} =
    ntuple(column -> getindex.(rows, column), N)
vectors(data::Union{Base.SkipMissing,Base.Generator}, name::Symbol) = vectors(collect(data), name)
vectors(data, name::Symbol) = throw(not_a_vector(data, name))

@noinline not_a_vector(data, name::Symbol) =
    ArgumentError("`$name` must be $(expected_form(name)) of real numbers, not a $(typeof(data))")

expected_form(name::Symbol) = name in (:x, :points) ? "a vector, matrix or table" : "a vector"

labels_of(_, count::Int) = count == 1 ? LONE_VECTOR : Labels(1:count)

const Permuted = Union{Adjoint,Transpose,PermutedDimsArray}

# `StridedArray` leaves out transposes, which is how row-major data arrive.
is_strided(array::AbstractArray) = array isa StridedArray
is_strided(array::Permuted) = is_strided(parent(array))
is_strided(array::SubArray{<:Any,<:Any,<:Permuted,<:Tuple{Vararg{Base.RangeIndex}}}) =
    is_strided(parent(array))

"`vector` itself where the library can read it in place, or else a copy."
function readable(
    vector::AbstractVector{T}, name::Symbol, missing_as_nan::Bool, label::Label,
) where {T}
    native = T <: NativeElement && isconcretetype(T)
    in_place = native && is_strided(vector) && !iszero(stride(vector, 1))
    return in_place ? vector : floats(vector, name, missing_as_nan, label)
end

"A range can be longer than memory, and the library would only see it after a copy."
function check_length(values, name::Symbol)::Nothing
    length(values) <= C.MAX_ROWS && return nothing
    throw(ArgumentError("`$name` has $(length(values)) values; the limit is $(C.MAX_ROWS)"))
end

function floats(
    vector, name::Symbol, missing_as_nan::Bool, label::Label = nothing,
)::Vector{Float64}
    check_length(vector, name)
    result = Vector{Float64}(undef, length(vector))
    for (position, value) in enumerate(vector)
        result[position] =
            value isa Real ? value :
            ismissing(value) && missing_as_nan ? NaN :
            throw(not_real(value, name, place(position, label)))
    end
    return result
end

@noinline not_real(value, name::Symbol, at::String) =
    ArgumentError("`$name` holds a $(typeof(value)), not a real number$at")
@noinline not_real(::Missing, name::Symbol, at::String) =
    ArgumentError("`$name` has a missing value$at" * (name === :x ? "; $DROP_HINT" : ""))
