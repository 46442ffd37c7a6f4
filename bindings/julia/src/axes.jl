# Settings that are given for each axis: one for all, by position, or by name.

const Sequence = Union{Tuple,AbstractVector}
const ByLabel = Union{NamedTuple,AbstractDict,Pair,AbstractVector{<:Pair},Tuple{Pair,Vararg{Pair}}}

"The `setting` for each axis, which is `nothing` for those that it leaves out."
function per_axis(setting, keyword::Symbol, labels::Labels)
    setting isa ByLabel && return by_label(setting, keyword, labels)
    setting isa Sequence || return fill(setting, length(labels))
    length(setting) == length(labels) && return collect(setting)
    throw(DimensionMismatch(
        "`$keyword` has $(length(setting)) values, but there are $(length(labels)) columns",
    ))
end

function by_label(setting::ByLabel, keyword::Symbol, labels::Labels)::Vector{Any}
    each = Vector{Any}(nothing, length(labels))
    entries = setting isa NamedTuple ? pairs(setting) : setting isa Pair ? (setting,) : setting
    for (label, value) in entries
        each[position_of(label, keyword, labels)] = value
    end
    return each
end

"The position of the axis that a name or a number stands for."
function position_of(label, keyword::Symbol, labels::Labels)::Int
    wanted, among = label isa Name ? (Symbol(label), labels) : (label, eachindex(labels))
    found = findfirst(isequal(wanted), among)
    isnothing(found) || return found
    known = join(something.(labels, 1), ", ", " and ")
    throw(ArgumentError("`$keyword` names the column $label, but the columns are $known"))
end

has_names(labels::Labels) = all(label -> label isa Symbol, labels)
