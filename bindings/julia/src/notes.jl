"""
    Kernfold.Note

Something found in the data or the result, and what was done about it.

- `kind`: a symbol, such as `:dropped`, `:rounded`, `:repeated`, `:heaped`, `:point_mass`,
  `:several_minima`, `:no_minimum`, `:isolated`, `:poor_mixing` or `:coarse_window`.
- `message`: the note in words.
- `value`: the figure in the message, such as the rounding step.
- `row`, `column`: the place concerned, counted from 1, or `nothing`.
"""
struct Note
    kind::Symbol
    message::String
    value::Float64
    row::Optional{Int}
    column::Optional{Int}
end

function Note(note::C.Note)
    kind = symbol(@ccall libkernfold.kernfold_note_name(note.kind::Int32)::Cstring)
    message = unsafe_string(note.message)
    return Note(kind, message, note.value, one_based(note.row), one_based(note.column))
end

copy_notes(lend::F) where {F} = Note[Note(note) for note in lent(lend, C.Note)]
