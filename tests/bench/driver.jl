# The driver for Julia. See plan.py.

using Kernfold
using Kernfold: Fit, JointFit, cdf, logpdf, modes
using Statistics: quantile

const Case = Dict{String,String}

const PROBABILITY = 0.9
const EACH_FACTORS = 2.0 .^ (-2:2)
const SCORED_ROWS = 100
const CHAINS = 4
const CHUNK_ROWS = 10^6
const GROUP_ROWS = 50
const CLUSTER_ROWS = 5
const PERIOD = (-2, 2)
const WARM_UP_ROWS = 100
const WARM_UP_FITS = 30_000

number(case::Case, field::String)::Float64 = parse(Float64, case[field])
integer(case::Case, field::String)::Int = parse(Int, case[field])

read_shares(case::Case, n::Int)::Vector{Float64} = read!(case["shares"], Vector{Float64}(undef, n))

function read_sample(case::Case)::VecOrMat{Float64}
    x = read!(case["file"], Matrix{Float64}(undef, integer(case, "n"), integer(case, "dim")))
    return size(x, 2) == 1 ? vec(x) : x
end

"The keywords of `kde` that the case needs, and no others."
function keywords(case::Case, n::Int, dim::Int)::NamedTuple
    has(option::String) = occursin(option, case["options"])
    given = case["bandwidth"] == "given"
    options = Dict{Symbol,Any}(:bandwidth => given ? number(case, "h") : Symbol(case["bandwidth"]))
    case["kernel"] == "gaussian" || (options[:kernel] = Symbol(case["kernel"]))
    case["nodes"] == "0" || (options[:n] = integer(case, "nodes"))
    has("weights") && (options[:weights] = read_shares(case, n))
    has("chains") && (options[:chain] = repeat(Int32(1):Int32(CHAINS); inner = n ÷ CHAINS))
    has("counts") && (options[:counts] = Int32.(mod1.(1:n, 3)))
    has("clusters") && (options[:cluster] = Int32.((0:n-1) .÷ CLUSTER_ROWS))
    every_axis(bounds) = dim == 1 ? bounds : fill(bounds, dim)
    has("bounded") && (options[:bounds] = every_axis((0, Inf)))
    has("periodic") && push!(options, :bounds => every_axis(PERIOD), :periodic => true)
    has("log") && (options[:transform] = :log)
    case["call"] == "groups" && (options[:by] = (0:n-1) .÷ GROUP_ROWS)
    has("adaptive") && (options[:adaptive] = true)
    return NamedTuple(options)
end

heights(fit::Fit)::Vector{Float64} = fit.y
heights(fit::JointFit)::Array{Float64} = fit.density

function accumulated(x::VecOrMat{Float64})::Kernfold.Accumulator
    chunks = (selectdim(x, 1, rows) for rows in Iterators.partition(axes(x, 1), CHUNK_ROWS))
    return foldl(push!, chunks; init = accumulator(size(x, 2)))
end

"As in the other languages, each pair gets its nodes and no contours."
function corner_heights(x::Matrix{Float64}, options::NamedTuple)::Vector{Float64}
    panels = corner(x; prob = Float64[], options...)
    foreach(pair -> heights(pair.fit), panels.pairs)
    return panels[1].y
end

"The call to time. It returns the numbers of its answer."
function task(case::Case, x::VecOrMat{Float64})::Function
    call, n = case["call"], size(x, 1)
    options = keywords(case, n, size(x, 2))
    fit(sample) = kde(sample; options...)
    call == "fit" && return () -> heights(fit(x))
    call == "select" && return () -> bandwidth(x, options.bandwidth)
    call == "each" && return () -> last(heights.(kde_each(x, options.bandwidth .* EACH_FACTORS)))
    call == "accumulate" && return () -> heights(fit(accumulated(x)))
    call == "groups" && return () -> first(map(heights, values(fit(x))))
    call == "corner" && return () -> corner_heights(x, options)
    call == "table" && return () -> getfield.(kde_table(x; prob = PROBABILITY, options...), :mode)
    call == "store" && return () -> heights(Kernfold.from_bytes(Kernfold.to_bytes(fit(x))))
    h = number(case, "h")
    call == "cv" && return () -> cv_score(x, h, options.bandwidth)
    call == "hdr" && return () -> first(hdr(fit(x), PROBABILITY)).level
    call == "modes" && return () -> [mode.density for mode in modes(fit(x))]
    call == "bands" && return () -> bands(fit(x), PROBABILITY).upper
    call == "marginal" && return () -> heights(marginal(fit(x), 1))
    call == "conditional" && return () -> heights(conditional(fit(x), 1 => 0))
    call == "scores" && return () -> logpdf(fit(x), x[1:SCORED_ROWS, :])
    call == "fitted" && return () -> kde_fitted(x; leave_out = true, log = true, options...)
    call == "test" && return () -> @views kde_test(x[1:n÷2], x[n÷2+1:end]; seed = 1).statistic
    call == "contours" && return () -> first(contours(fit(x), PROBABILITY)).level
    call in ("normal", "gamma") && return () -> fit_dist(x, call).parameters
    fitted, probabilities = fit(x), read_shares(case, n)
    call == "predict" && return () -> fitted(x)
    call == "cdf" && return () -> cdf(fitted, x)
    call == "quantile" && return () -> quantile(fitted, probabilities)
    call == "simulate" && return () -> rand(fitted, n)
    error("unknown call: $call")
end

function middle(task::Function)::Float64
    answer = task()
    return answer[length(answer) ÷ 2 + 1]
end

"The best seconds of a call, and the middle value of its answer."
function measure(@nospecialize(task::Function), least::Float64, most::Float64)::NTuple{2,Float64}
    best, spent, batches, calls, check = Inf, 0.0, 0, 1, NaN
    while spent < (batches < 3 ? most : least)
        seconds = @elapsed for _ in 1:calls
            check = middle(task)
        end
        best, spent, batches = min(best, seconds / calls), spent + seconds, batches + 1
        seconds < 1e-3 && (calls *= 2)
    end
    return best, check
end

"Until the collector has run a few times, every call pays for memory that is fresh from the system."
function grow_heap()::Nothing
    x = sin.(1.0:WARM_UP_ROWS)
    foreach(_ -> heights(kde(x)), 1:WARM_UP_FITS)
end

function main()::Nothing
    grow_heap()
    header, rows... = split.(readlines("plan.tsv"), '\t')
    file, x, compiled = "", Float64[], Set{String}()
    for case in (Case(zip(header, row)) for row in rows)
        case["file"] == file || ((file, x) = (case["file"], read_sample(case)))
        seconds, check, failure = try
            if !in!(case["job"], compiled)
                middle(task(case, copy(selectdim(x, 1, 1:WARM_UP_ROWS))))
            end
            measure(task(case, x), number(case, "least"), number(case, "most"))..., ""
        catch error
            error isa ArgumentError || rethrow()
            NaN, NaN, error.msg
        end
        println(join((case["name"], "julia", seconds, check, NaN, failure), '\t'))
    end
end

main()
