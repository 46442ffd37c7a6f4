# Named tuples, data frames and the like. A table is anything whose properties are all vectors.

"Columns, and what messages call them."
struct Table
    labels::Labels
    columns::Vector{AbstractVector}
end

Base.getindex(table::Table, chosen::AbstractVector) =
    Table(table.labels[chosen], table.columns[chosen])

vectors(table::Table, ::Symbol) = table.columns
labels_of(table::Table, ::Int) = table.labels

"`data` as a `Table` if it has named columns, and otherwise as an array or a tuple."
function tabulate(data)
    names = propertynames(data)
    columns = [getproperty(data, name) for name in names]
    is_table = !isempty(columns) && all(column -> column isa AbstractVector, columns)
    return is_table ? Table(collect(names), columns) : data
end
tabulate(data::Union{AbstractArray,Tuple,Base.SkipMissing,Base.Generator,Table}) = data

tabulate(rows::RowSlices{<:AbstractMatrix}) = parent(rows)
tabulate(rows::Iterators.Zip) = collect(rows)

function tabulate(rows::AbstractVector{<:NamedTuple})
    names = isempty(rows) ? () : keys(first(rows))
    return Table(collect(names), [getproperty.(rows, name) for name in names])
end

"The columns by which R's posterior package numbers draws. They are never variables."
const BOOKKEEPING = (Symbol(".chain"), Symbol(".iteration"), Symbol(".draw"))

"The variables, and `chain` with the name of a column replaced by that column."
split_chain(data, chain) = (data, chain)

function split_chain(table::Table, chain)
    name = chain isa Name ? Symbol(chain) : first(BOOKKEEPING)
    is_chain = table.labels .== name
    if chain isa Optional{Name} && any(is_chain)
        chain = first(table.columns[is_chain])
    end
    return table[.!(is_chain .| in(BOOKKEEPING).(table.labels))], chain
end
