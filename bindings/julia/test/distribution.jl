let fit = kde(ERUPTIONS; bandwidth = 0.3, from = 2, to = 3), ps = 0.01:0.07:0.99
    @testset "the cdf is the area under the direct sum" begin
        for x in (1, 2.05, 3.05, 4.45, 7)
            grid = collect(range(-2, x, 4000))
            @test cdf(fit, x) ≈ area(grid, direct_sum.(Ref(ERUPTIONS), 0.3, grid)) atol = 1e-4
        end
        @test @inferred(cdf(fit, 1:5)) == cdf.(fit, 1:5) == [cdf(fit, x) for x in 1:5]
        @test isequal(cdf(fit, [-Inf, Inf, NaN, missing]), [0, 1, NaN, missing])
        @test ismissing(cdf(fit, missing))
    end

    @testset "quantiles" begin
        @test cdf(fit, @inferred quantile(fit, ps)) ≈ ps
        @test quantile(fit, ps) == [@inferred quantile(fit, p) for p in ps]
        @test Base.broadcasted(quantile, fit, ps) == quantile(fit, ps; threads = 1)
        @test quantile(fit, (0, 1//2, 1)) == (-Inf, median(fit), Inf)
        @test quantile(kde(EXPONENTIALS; bounds = (0, 10)), [0, 1]) == [0, 10]
        @test ismissing(quantile(fit, missing))
        @test fails(() -> quantile(fit, 1.5), "probability")
        @test fails(() -> quantile(fit, [0.5, -1]), "probability", "index 2")
    end

    @testset "moments" begin
        @test @inferred(mean(fit)) ≈ mean(ERUPTIONS) rtol = 1e-4
        @test @inferred(var(fit)) ≈ var(ERUPTIONS; corrected = false) + 0.3^2 rtol = 1e-4
        @test std(fit) == √var(fit)
    end

    @testset "draws follow the cdf" begin
        rng, n = Xoshiro(1), 10^4
        for draws in (rand(rng, fit, n), [rand(rng, fit) for _ in 1:n])
            # Kolmogorov's statistic exceeds 1.95 once in a thousand.
            @test √n * maximum(abs, cdf(fit, sort(draws)) - (1:n) ./ n) < 1.95
        end
        @test minimum(rand(rng, kde(EXPONENTIALS; bounds = (0, Inf)), n)) >= 0
    end

    @testset "draws follow the generator" begin
        for generator in (Xoshiro, MersenneTwister)
            @test rand(generator(1), fit, 9) == rand(generator(1), fit, 9)
            @test rand(generator(1), fit, 9) != rand(generator(2), fit, 9)
        end
        seeded() = (Random.seed!(7); [rand(fit); rand(fit); rand(fit, 3); rand(fit, 3)])
        @test seeded() == seeded() && allunique(seeded())
    end

    @testset "draws fill any array" begin
        draws = @inferred rand(Xoshiro(1), fit, 2, 3)
        @test draws isa Matrix{Float64} && @inferred(rand(fit)) isa Float64
        @test rand!(Xoshiro(1), zeros(Float32, 2, 3), fit) == Float32.(draws)
        @test rand!(Xoshiro(1), view(zeros(4, 3), 1:2:4, :), fit) == draws
        @test rand(fit, 0) == Float64[]
    end
end
