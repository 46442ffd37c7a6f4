# The viewing window: where an estimate is shown, which never changes the estimate.

default_window() = @ccall libkernfold.kernfold_window_default()::C.Window

function window(from::Optional{Real}, to::Optional{Real}, n::Optional{Integer}, cut::Optional{Real})
    isnothing(n) || 1 <= n <= C.MAX_NODES ||
        throw(ArgumentError("`n` must be a positive number up to $(C.MAX_NODES); got $n"))
    default = default_window()
    return C.Window(
        number_or_default(from, default.from, :from),
        number_or_default(to, default.to, :to),
        number_or_default(cut, default.cut, :cut),
        something(n, default.nodes),
    )
end

"""
    nodes(fit; from, to, n, cut = 4, threads = 0, progress = nothing) -> (; x, y, notes)

The estimate `y` at ascending nodes `x`, for plotting, with any notes on the window.

The nodes run between `from` and `to`, by default `cut` bandwidths beyond the data. Given `n`,
there are that many, evenly spaced. Otherwise there are as many as resolve the estimate, and
they skip empty stretches.

# Examples
```julia
x, y = nodes(kde(randn(1000)); from = 0, to = 1, n = 101)
```
"""
function nodes(
    fit::Fit; from = nothing, to = nothing, n = nothing, cut = nothing,
    threads::Integer = 0, progress = nothing,
)
    return view_nodes(fit, window(from, to, n, cut), threads, progress)
end

"The nodes of the fit's own window. Threads that race to compute them all get the same arrays."
function own_nodes(fit::Fit, threads::Int = 0, progress = nothing)::Nodes
    if isnothing(getfield(fit, :nodes, :acquire))
        computed = view_nodes(fit, getfield(fit, :window), threads, progress)
        replacefield!(fit, :nodes, nothing, computed, :acquire_release, :acquire)
    end
    return getfield(fit, :nodes, :acquire)
end

function view_nodes(fit::Fit, window::C.Window, threads::Integer, progress)::Nodes
    view = Ref(C_NULL)
    try
        with_exec(threads, progress) do exec
            @checked gc_safe = true kernfold_fit_view(
                fit::Handle, window::Ref{C.Window}, 1::Csize_t, exec::Ref{C.Exec},
                view::Ref{Handle},
            )
        end
        return copy_view(view[])
    finally
        @ccall libkernfold.kernfold_view_free(view[]::Handle)::Cvoid
    end
end

function copy_view(view::Handle)::Nodes
    x = copy_lent(Cdouble) do items, count
        @checked kernfold_view_nodes(
            view::Handle, 0::Csize_t, items::Ref{Ptr{Cdouble}}, count::Ref{Csize_t},
        )
    end
    y = copy_lent(Cdouble) do items, count
        @checked kernfold_view_values(view::Handle, items::Ref{Ptr{Cdouble}}, count::Ref{Csize_t})
    end
    notes = copy_notes() do items, count
        @checked kernfold_view_notes(view::Handle, items::Ref{Ptr{C.Note}}, count::Ref{Csize_t})
    end
    return (; x, y, notes)
end
