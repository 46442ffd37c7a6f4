# Markov chains, as the numeric labels that the library reads.

"`chain`'s labels for the library, or `nothing` for at most one chain."
chain_labels(::Optional{Bool}) = nothing
chain_labels(labels::StridedVector{<:Union{Int32,Int64}}) = labels
chain_labels(chain) = throw(ArgumentError(
    "`chain` must be `true`, `:columns`, a vector with a label for each draw, or the name of a " *
    "table's column; got $(repr(chain))",
))

function chain_labels(labels::AbstractVector{T})::Vector{Int32} where {T}
    check_length(labels, :chain)
    numbers = Vector{Int32}(undef, length(labels))
    seen = Dict{T,Int32}()
    for (position, index) in enumerate(eachindex(labels))
        label = labels[index]
        # Labels come in long runs, and comparing is far quicker than hashing.
        if position > 1 && isequal(label, labels[prevind(labels, index)])
            numbers[position] = numbers[position-1]
        elseif ismissing(label) || isequal(label, NaN)
            throw(ArgumentError("`chain` has a missing label (index $position)"))
        else
            numbers[position] = get!(seen, label, length(seen))
        end
    end
    return numbers
end

by_columns(chain::Name) = Symbol(chain) === :columns
by_columns(_) = false

"The columns of `data` end to end, so that an index into them is a matrix's linear index."
end_to_end(data::AbstractMatrix) = vec(data)
end_to_end(data::Union{Tuple{Vararg{AbstractVector}},AbstractVector{<:AbstractVector}}) =
    vcat(data...)
end_to_end(table::Table) = end_to_end(table.columns)
end_to_end(data) = data

"The number of the column that each value of `end_to_end(x)` is from."
function column_labels(x)::Vector{Int32}
    columns = vectors(x, :x)
    foreach(column -> check_length(column, :x), columns)
    labels = sizehint!(Int32[], sum(length, columns; init = 0))
    for (label, column) in enumerate(columns)
        start = length(labels) + 1
        resize!(labels, length(labels) + length(column))[start:end] .= label
    end
    return labels
end
