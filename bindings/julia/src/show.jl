# Results as text.

const PLOT_WIDTH = 60
const PLOT_HEIGHT = 6
const BLOCKS = collect(" ▁▂▃▄▅▆▇█")
const STEPS_PER_LINE = length(BLOCKS) - 1
const PLOT_STEPS = PLOT_HEIGHT * STEPS_PER_LINE
const INDENT = "  "

figure(value::Float64; digits::Int = 4) = @sprintf("%.*g", digits, value)

bandwidth_text(h::Float64, method::Optional{Symbol}) =
    "bandwidth $(figure(h)) ($(something(method, :given)))"

observations_text(count::Float64) =
    "$(figure(count; digits = 15)) observation$(count == 1 ? "" : "s")"

function print_effective_size(io::IO, fit::Estimate)
    fit.effective_size == fit.observations && return
    print(io, '\n', INDENT, "Effective size: ", figure(fit.effective_size))
end

function Base.show(io::IO, fit::Fit)
    print(io, "Kernfold.Fit: ", observations_text(fit.observations))
    print(io, ", ", fit.kernel, " kernel, ", bandwidth_text(fit.bandwidth, fit.method))
    iszero(fit.adaptive) || print(io, ", adaptive ", figure(fit.adaptive))
end

function Base.show(io::IO, ::MIME"text/plain", fit::Fit)
    show(io, fit)
    get(io, :compact, false)::Bool && return
    if any(isfinite, fit.bounds)
        print(io, '\n', INDENT, "Bounds: ", join(fit.bounds, " to "), " (", fit.boundary, ")")
    end
    print_effective_size(io, fit)
    plot_density(io, fit, clamp(displaysize(io)[2] - 2 * length(INDENT), 2, PLOT_WIDTH))
    print_notes(io, fit.notes)
end

Base.show(io::IO, report::BandwidthReport) =
    print(io, "Kernfold.BandwidthReport: ", bandwidth_text(report.bandwidth, report.method))

function Base.show(io::IO, ::MIME"text/plain", report::BandwidthReport)
    show(io, report)
    get(io, :compact, false)::Bool && return
    for (h, score) in zip(report.minima...)
        print(io, '\n', INDENT, "Minimum at ", figure(h), ", score ", figure(score; digits = 6))
    end
    print_notes(io, report.notes)
end

function Base.show(io::IO, fit::DistFit)
    print(io, "Kernfold.DistFit: ", observations_text(fit.observations))
    print(io, ", ", fit.family, " (", fit.method, ")")
end

function Base.show(io::IO, ::MIME"text/plain", fit::DistFit)
    show(io, fit)
    get(io, :compact, false)::Bool && return
    for ((name, estimate), error) in zip(pairs(fit.parameters), fit.standard_errors)
        value = figure(estimate; digits = digits_to_resolve(abs(estimate), error))
        print(io, '\n', INDENT, name, " = ", value, " ± ", figure(error; digits = 2))
    end
    print(io, '\n', INDENT, "Log-likelihood ", figure(fit.log_likelihood; digits = 8))
    print(io, ", AIC ", figure(fit.aic; digits = 8))
    print_effective_size(io, fit)
    fit.dropped > 0 && print(io, '\n', INDENT, "Dropped as not finite: ", fit.dropped)
end

Base.show(io::IO, note::Note) = print(io, "Note: ", note.message, place(note.row, note.column))

print_notes(io::IO, notes::Vector{Note}) = foreach(note -> print(io, '\n', INDENT, note), notes)

function plot_density(io::IO, fit::Fit, width::Int)
    isempty(fit.x) && return
    from, to = plot_limits(fit)
    heights = bar_heights(fit, from, to, width)
    steps = round.(Int, heights ./ max(maximum(heights), floatmin()) .* PLOT_STEPS)
    for line in PLOT_HEIGHT:-1:1
        filled = clamp.(steps .- (line - 1) * STEPS_PER_LINE, 0, STEPS_PER_LINE)
        print(io, '\n', rstrip(INDENT * String(BLOCKS[filled .+ 1])))
    end
    left, right = axis_labels(from, to)
    print(io, '\n', INDENT, left, ' ', lpad(right, width - length(left) - 1))
end

"The window, less the tails that are too low to draw, unless its ends were given."
function plot_limits(fit::Fit)::NTuple{2,Float64}
    (; x, y) = fit
    (; from, to) = getfield(fit, :window)
    visible = >=(maximum(y) / 2PLOT_STEPS)
    first_shown = isnan(from) ? max(findfirst(visible, y) - 1, 1) : 1
    last_shown = isnan(to) ? min(findlast(visible, y) + 1, length(x)) : length(x)
    return x[first_shown], x[last_shown]
end

"The greatest density in each bar, so that a peak narrower than a bar still shows."
function bar_heights(fit::Fit, from::Float64, to::Float64, width::Int)::Vector{Float64}
    centres = LinRange(from, to, 2width + 1)[2:2:end]
    heights = pdf(fit, centres)
    for (x, y) in zip(fit.x, fit.y)
        from < x < to || continue
        bar = min(searchsortedlast(LinRange(from, to, width + 1), x), width)
        heights[bar] = max(heights[bar], y)
    end
    return heights
end

function axis_labels(from::Float64, to::Float64)::NTuple{2,String}
    digits = digits_to_resolve(max(abs(from), abs(to)), to - from)
    return figure(from; digits), figure(to; digits)
end

"Enough digits to show a difference of `step` in `magnitude`, as for data such as 1e9 + noise."
digits_to_resolve(magnitude::Float64, step::Float64) =
    3 + (step > 0 ? ceil(Int, clamp(log10(magnitude / step), 0, 14)) : 0)
