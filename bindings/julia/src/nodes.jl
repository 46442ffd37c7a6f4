# The viewing window: where an estimate is shown, which never changes the estimate.

default_window() = @ccall libkernfold.kernfold_window_default()::C.Window

function window(from::Optional{Real}, to::Optional{Real}, n::Optional{Real}, cut::Optional{Real})
    isnothing(n) || isinteger(n) && 1 <= n <= C.MAX_NODES ||
        throw(ArgumentError("`n` must be a positive number of nodes up to $(C.MAX_NODES); got $n"))
    default = default_window()
    return C.Window(
        number_or_default(from, default.from, :from),
        number_or_default(to, default.to, :to),
        number_or_default(cut, default.cut, :cut),
        something(n, default.nodes),
    )
end

const Scalar = Optional{Real}

windows(from, to, n, cut, labels::Labels)::Vector{C.Window} = map(
    window, per_axis(from, :from, labels), per_axis(to, :to, labels), per_axis(n, :n, labels),
    per_axis(cut, :cut, labels),
)
windows(from::Scalar, to::Scalar, n::Scalar, cut::Scalar, labels::Labels) =
    fill(window(from, to, n, cut), length(labels))

"""
    nodes(fit; from, to, n, cut = 4, threads = 0, progress = nothing) -> (; x, y, notes)

The estimate `y` at ascending nodes `x`, for plotting, with any notes on the window.

The nodes run between `from` and `to`, by default `cut` bandwidths beyond the data. Given `n`,
there are that many, evenly spaced. Otherwise there are as many as resolve the estimate, and
they skip empty stretches.

A joint fit gives an even grid, by default over the bulk of the data: `(; x, y, z, notes)` with
`z[i, j] = fit(x[i], y[j])` in 2-D, and `(; x, y, z, density, notes)` in 3-D. Each keyword takes
one value for all axes, a list with one for each, or values by name, such as `n = (; a = 50)`.

# Examples
```julia
x, y = nodes(kde(randn(1000)); from = 0, to = 1, n = 101)
```
"""
function nodes(
    fit::KernelFit; from = nothing, to = nothing, n = nothing, cut = nothing,
    threads::Integer = 0, progress = nothing,
)
    return view_nodes(fit, windows(from, to, n, cut, own_labels(fit)), threads, progress)
end

"The nodes of the fit's own window. Threads that race to compute them all get the same arrays."
function own_nodes(fit::KernelFit, threads::Int = 0, progress = nothing)
    if isnothing(getfield(fit, :nodes, :acquire))
        computed = view_nodes(fit, own_windows(fit), threads, progress)
        replacefield!(fit, :nodes, nothing, computed, :acquire_release, :acquire)
    end
    return getfield(fit, :nodes, :acquire)::nodes_type(fit)
end

nodes_type(::Fit) = Nodes
nodes_type(::JointFit{2}) = Surface
nodes_type(::JointFit{3}) = Volume

function view_nodes(fit::KernelFit, windows::Vector{C.Window}, threads::Integer, progress)
    view = Ref(C_NULL)
    try
        with_exec(threads, progress) do exec
            @checked own_labels(fit) gc_safe = true kernfold_fit_view(
                fit::Handle, windows::Ptr{C.Window}, length(windows)::Csize_t, exec::Ref{C.Exec},
                view::Ref{Handle},
            )
        end
        return nodes_type(fit)(copy_view(view[], axis_count(fit)))
    finally
        @ccall libkernfold.kernfold_view_free(view[]::Handle)::Cvoid
    end
end

"The nodes along each axis, then the density and the notes."
function copy_view(view::Handle, count::Val)
    along = ntuple(count) do axis
        copy_lent(Cdouble) do items, size
            @checked kernfold_view_nodes(
                view::Handle, (axis - 1)::Csize_t, items::Ref{Ptr{Cdouble}}, size::Ref{Csize_t},
            )
        end
    end
    density = copy_lent(Cdouble) do items, size
        @checked kernfold_view_values(view::Handle, items::Ref{Ptr{Cdouble}}, size::Ref{Csize_t})
    end
    notes = copy_notes() do items, size
        @checked kernfold_view_notes(view::Handle, items::Ref{Ptr{C.Note}}, size::Ref{Csize_t})
    end
    return (along..., reshape(density, map(length, along)), notes)
end
