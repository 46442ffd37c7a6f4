# Selecting a bandwidth without making the estimate.

"""
    bandwidth(x, method = :auto; options...) -> Float64
    bandwidth(fit) -> Float64

The bandwidth h, the kernel's standard deviation, that `method` selects for the sample `x`, or
that a fit has. The options are those of [`kde`](@ref), apart from the window.

| Method       | Selects h by                                                          |
|:-------------|:----------------------------------------------------------------------|
| `:auto`      | stabilised cross-validation, which allows for rounding and repeats    |
| `:lscv`      | least-squares cross-validation                                        |
| `:m1`        | Silverman's score M₁, a close relative of LSCV; also `:ucv`, as in R  |
| `:lcv`       | likelihood cross-validation                                           |
| `:bcv`       | biased cross-validation                                               |
| `:sj`        | Sheather and Jones's plug-in, solving the equation; also `"SJ-ste"`   |
| `:sj_dpi`    | Sheather and Jones's direct plug-in; also `"SJ-dpi"`, as in R         |
| `:normal`    | 1.06 s n^(-1/5)                                                       |
| `:scott`     | s n^(-1/5)                                                            |
| `:silverman` | 0.9 min(s, IQR / 1.34) n^(-1/5); also `:nrd0`, as in R                |
| `:nrd`       | 1.06 min(s, IQR / 1.34) n^(-1/5)                                      |
"""
bandwidth(x, method::Name = :auto; options...) =
    with_selection(selected_bandwidth, Request(x, method; options...))

bandwidth(fit::Fit) = output(Cdouble) do h
    @checked kernfold_fit_bandwidth(fit::Handle, h::Ref{Cdouble}, 1::Csize_t, C_NULL::Ptr{Csize_t})
end

const Trials = @NamedTuple{bandwidth::Vector{Float64}, score::Vector{Float64}}

"""
    Kernfold.BandwidthReport

A selected bandwidth and the evidence for it, made by [`bandwidth_report`](@ref).

- `bandwidth`, `method`: h, and the selector that chose it.
- `curve`, `minima`: the scores tried and every local minimum among them, each as the vectors
  `(; bandwidth, score)` by ascending bandwidth. They are empty for the rules of thumb.
- `notes`: a vector of [`Kernfold.Note`](@ref).
"""
struct BandwidthReport
    bandwidth::Float64
    method::Symbol
    curve::Trials
    minima::Trials
    notes::Vector{Note}
end

"""
    bandwidth_report(x, method = :auto; options...) -> Kernfold.BandwidthReport

Like [`bandwidth`](@ref), with the score curve, its minima and the notes.
"""
bandwidth_report(x, method::Name = :auto; options...) =
    with_selection(copy_report, Request(x, method; options...))

"""
    cv_score(x, h, method = :lscv; options...)

The cross-validation score, `:lscv`, `:m1`, `:lcv` or `:bcv`, at a bandwidth `h` or at each of a
vector of them. Lower is better. The options are those of [`bandwidth`](@ref).
"""
function cv_score(x, hs::AbstractVector, method::Name = :lscv; options...)
    bandwidths = floats(hs, :h, false)
    scores = similar(bandwidths)
    submit(Request(x, method; options...)) do sample, settings
        @checked gc_safe = true kernfold_cv_score(
            sample::Ref{C.Sample},
            settings::Ref{C.Options},
            bandwidths::Ptr{Cdouble},
            length(bandwidths)::Csize_t,
            scores::Ptr{Cdouble},
        )
    end
    return scores
end

cv_score(x, h::Real, method::Name = :lscv; options...) = only(cv_score(x, [h], method; options...))

function with_selection(read::F, request::Request) where {F}
    selection = Ref(C_NULL)
    try
        submit(request) do sample, options
            @checked gc_safe = true kernfold_select(
                sample::Ref{C.Sample}, options::Ref{C.Options}, selection::Ref{Handle},
            )
        end
        return read(selection[])
    finally
        @ccall libkernfold.kernfold_selection_free(selection[]::Handle)::Cvoid
    end
end

selected_bandwidth(selection::Handle) = output(Cdouble) do h
    @checked kernfold_selection_bandwidth(
        selection::Handle, h::Ref{Cdouble}, 1::Csize_t, C_NULL::Ptr{Csize_t},
    )
end

function copy_report(selection::Handle)::BandwidthReport
    method = output(Int32) do code
        @checked kernfold_selection_method(selection::Handle, code::Ref{Int32})
    end
    curve = copy_trials() do trials, count
        @checked kernfold_selection_curve(
            selection::Handle, trials::Ref{Ptr{C.Trial}}, count::Ref{Csize_t},
        )
    end
    minima = copy_trials() do trials, count
        @checked kernfold_selection_minima(
            selection::Handle, trials::Ref{Ptr{C.Trial}}, count::Ref{Csize_t},
        )
    end
    notes = copy_notes() do items, count
        @checked kernfold_selection_notes(
            selection::Handle, items::Ref{Ptr{C.Note}}, count::Ref{Csize_t},
        )
    end
    return BandwidthReport(selected_bandwidth(selection), method_name(method), curve, minima, notes)
end

function copy_trials(lend::F)::Trials where {F}
    trials = lent(lend, C.Trial)
    return (; bandwidth = [t.bandwidth for t in trials], score = [t.score for t in trials])
end
