# The header and the data come from the crate, so the tests run in a checkout of it.
const CRATE = get(ENV, "KERNFOLD_CRATE", normpath(@__DIR__, "..", "..", ".."))

dataset(name::String) = parse.(Float64, readlines(joinpath(CRATE, "tests", "data", "$name.txt")))

const ERUPTIONS = dataset("eruptions")
const WAITING = dataset("waiting")
const GALAXIES = dataset("galaxies")
const EXPONENTIALS = -log1p.(-((1:1000) .- 0.5) ./ 1000)

normals(n::Int) = randn(Xoshiro(n), n)

"The Gaussian estimate by its definition."
direct_sum(x::AbstractVector, h::Real, at::Real; weights = ones(length(x))) =
    sum(@. weights * exp(-((at - x) / h)^2 / 2)) / (sum(weights) * h * √(2π))

area(x::Vector, y::Vector) = sum(diff(x) .* (y[1:end-1] .+ y[2:end])) / 2

kinds(notes::Vector) = [note.kind for note in notes]

"Whether `f()` throws a `kind` whose text has every one of `words`."
function fails(f, words::String...; kind::Type = ArgumentError)::Bool
    try
        f()
    catch thrown
        thrown isa kind && all(contains(sprint(showerror, thrown), w) for w in words) && return true
        rethrow()
    end
    return false
end

"What `code` prints in a new Julia process with the package loaded."
in_new_process(code::String) =
    readchomp(`$(Base.julia_cmd()) --project=$(Base.active_project()) -e "using Kernfold; $code"`)

"`n` draws of an AR(1) chain with standard normal margins."
function autoregression(n::Int, correlation::Float64; seed::Int = 1)
    step(previous, noise) = correlation * previous + √(1 - correlation^2) * noise
    return accumulate(step, randn(Xoshiro(seed), n))
end

function through_serializer(value)
    buffer = IOBuffer()
    serialize(buffer, value)
    return deserialize(seekstart(buffer))
end
