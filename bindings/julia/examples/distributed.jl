# Each worker summarises its own draws, and sends back only the summary.

using Distributed
addprocs(2)
@everywhere using Kernfold, Random

everything = @distributed merge! for share in 1:4
    rng, acc = Xoshiro(share), accumulator()
    for _ in 1:5
        push!(acc, randn(rng, 10^5))
    end
    acc
end

fit = kde(everything)
display(fit)
@assert everything.n == 2 * 10^6 && isapprox(fit(1), exp(-1 / 2) / √(2π); atol = 0.01)
