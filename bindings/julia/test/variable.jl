"Abramson's bandwidth for an observation at `at`, by its definition."
function adaptive_bandwidth(x::Vector{Float64}, h::Real, sensitivity::Real, at::Real)
    typical = exp(mean(value -> log(direct_sum(x, h, value)), x))
    return h * (direct_sum(x, h, at) / typical)^-sensitivity
end

@testset "adaptive = $adaptive" for (adaptive, sensitivity) in (true => 0.5, 1//4 => 0.25, 1 => 1)
    fit, xs = @inferred(kde(GALAXIES; bandwidth = 1, adaptive)), 5:0.5:40
    hs = adaptive_bandwidth.(Ref(GALAXIES), 1, sensitivity, GALAXIES)
    exact = [mean(direct_sum.(vcat.(GALAXIES), hs, x)) for x in xs]
    @test maximum(abs, fit.(xs) - exact) <= fit.tol * maximum(fit.y)
    @test @inferred(local_bandwidth(fit, GALAXIES)) ≈ hs rtol = 1e-3
    @test (fit.bandwidth, fit.adaptive) == (1, sensitivity)
end

@testset "the sensitivity" begin
    fit = kde(ERUPTIONS; bandwidth = 0.3, adaptive = true)
    @test fit.([2.05, 3.05, 4.45]) ≈ [0.3679557, 0.0562141, 0.5590975] atol = 1e-4
    @test to_bytes(kde(ERUPTIONS; adaptive = false)) == to_bytes(kde(ERUPTIONS))
    @test kde(GALAXIES; adaptive = true).bandwidth == bandwidth(GALAXIES; adaptive = true)
    @test only(kde_each(ERUPTIONS, [0.3]; adaptive = true))(3) ≈ fit(3) atol = 1e-4
    @test all(adaptive -> fails(() -> kde(ERUPTIONS; adaptive), "[0, 1]"), (-0.1, 2, NaN))
end

@testset "the local bandwidth is small at a sharp peak" begin
    x = [0.1 .* normals(1000); 5 .+ normals(999)]
    fit = @inferred kde(x; bandwidth = :local)
    @test (fit.method, fit.adaptive) == (:local, 0)
    @test 2 * @inferred(local_bandwidth(fit, 0)) < local_bandwidth(fit, 5)
    @test Base.broadcasted(local_bandwidth, fit, 0:5) == [local_bandwidth(fit, x) for x in 0:5]
    @test local_bandwidth(kde(x; bandwidth = 0.3), 0:1) == [0.3, 0.3]
end

@testset "queries with $options" for options in ((; adaptive = true), (; bandwidth = :local))
    fit = kde(EXPONENTIALS; bounds = (0, Inf), options...)
    @test area(fit.x, fit.y) ≈ 1 atol = 1e-3
    @test cdf(fit, median(fit)) ≈ 0.5
    @test median(fit) ≈ log(2) rtol = 0.1
    grid = collect(0:0.01:200)
    @test mean(fit) ≈ area(grid, grid .* fit(grid)) rtol = 1e-3
    @test var(fit) ≈ area(grid, (grid .- mean(fit)) .^ 2 .* fit(grid)) rtol = 1e-3
    @test first(hdr(fit, 0.9)).lower == 0 <= minimum(rand(Xoshiro(1), fit, 100))
    @test first(modes(fit)).x < 0.2
    (; y, lower, upper) = bands(fit; at = 0:3)
    @test all(lower .< y .< upper)
    restored = through_serializer(fit)
    @test (restored.y, local_bandwidth(restored, 0:3)) == (fit.y, local_bandwidth(fit, 0:3))
end
