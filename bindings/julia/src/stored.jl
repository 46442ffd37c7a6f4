# The stored form, and the copies and serialization that go through it.

"""
    Kernfold.to_bytes(fit) -> Vector{UInt8}

The fit in Kernfold's versioned stored form, which C, R and Rust read too. It holds the estimate
and its notes, but not the viewing window. See also [`Kernfold.from_bytes`](@ref).
"""
to_bytes(fit::Fit) = with_stored_form(copy, fit)

"Call `read` on the stored form, which lives only that long."
with_stored_form(read::F, fit::Union{Fit,Handle}) where {F} = with_bytes(read) do bytes
    @checked gc_safe = true kernfold_fit_to_bytes(fit::Handle, bytes::Ref{Handle})
end

"Call `read` on the bytes that `write(handle)` makes."
function with_bytes(write::W, read::F) where {W,F}
    bytes = Ref(C_NULL)
    try
        write(bytes)
        return read(lent(UInt8) do data, count
            @checked kernfold_bytes_data(
                bytes[]::Handle, data::Ref{Ptr{UInt8}}, count::Ref{Csize_t},
            )
        end)
    finally
        @ccall libkernfold.kernfold_bytes_free(bytes[]::Handle)::Cvoid
    end
end

"""
    Kernfold.from_bytes(bytes) -> Kernfold.Fit

Restore a fit from [`Kernfold.to_bytes`](@ref). Damaged bytes raise an `ArgumentError`.
"""
from_bytes(bytes::AbstractVector{UInt8}) = restore(convert(Vector{UInt8}, bytes), default_window())

function restore(bytes::Vector{UInt8}, window::C.Window)::Fit
    handle = output(Handle) do fit
        @checked gc_safe = true kernfold_fit_from_bytes(
            bytes::Ptr{UInt8}, length(bytes)::Csize_t, fit::Ref{Handle},
        )
    end
    return Fit(handle, length(bytes), window)
end

function Serialization.serialize(serializer::AbstractSerializer, fit::Fit)
    Serialization.serialize_type(serializer, Fit)
    serialize(serializer, (to_bytes(fit), getfield(fit, :window)))
end

Serialization.deserialize(serializer::AbstractSerializer, ::Type{Fit}) =
    restore(deserialize(serializer)...)

# The default would copy the handle, which then dangles once the original is freed.
Base.deepcopy_internal(fit::Fit, copies::IdDict) =
    get!(() -> restore(to_bytes(fit), getfield(fit, :window)), copies, fit)::Fit
