displayed(value; context...) =
    split(repr("text/plain", value; context = IOContext(devnull, context...)), '\n')

"The runs of bars on the plot's lowest line."
humps(lines::Vector) = split(lines[1+Kernfold.PLOT_HEIGHT])

@testset "a fit" begin
    fit = kde(ERUPTIONS; bandwidth = 0.3)
    @test repr(fit) == "Kernfold.Fit: 272 observations, gaussian kernel, bandwidth 0.3 (given)"
    @test displayed(fit; compact = true) == [repr(fit)]
    lines = displayed(fit)
    @test lines[1] == repr(fit)
    @test length(split(lines[4])) == 2  # Half way up, the two modes stand apart.
    @test all(line -> textwidth(line) <= 30, displayed(fit; displaysize = (24, 30))[2:end])
end

@testset "awkward estimates" begin
    axis(fit::Fit) = parse.(Float64, split(displayed(fit)[2+Kernfold.PLOT_HEIGHT]))
    @test all(2 .< abs.(axis(kde([normals(999); 1e5]; bandwidth = 0.25))) .< 5)
    @test length(humps(displayed(kde([0, 1e6]; bandwidth = 1)))) == 2
    @test 4 < only(diff(axis(kde(1e9 .+ normals(1000))))) < 10
    @test all(2e-170 .< abs.(axis(kde(1e-170 .* normals(1000)))) .< 5e-170)
    @test startswith(first(displayed(kde([1e300]; bandwidth = 1))), "Kernfold.Fit: 1 observation,")
    empty_window = kde(ERUPTIONS; kernel = :biweight, from = 100, to = 101)
    @test isempty(humps(displayed(empty_window))) && axis(empty_window) == [100, 101]
end

@testset "bounds and sensitivity" begin
    @test endswith(repr(kde(GALAXIES; bandwidth = 1, adaptive = true)), "(given), adaptive 0.5")
    @test "  Bounds: 0.0 to Inf (linear)" in displayed(kde(GALAXIES; bounds = (0, Inf)))
end

@testset "a parametric fit" begin
    fit = fit_dist([dataset("discoveries"); NaN], :poisson; drop_non_finite = true)
    @test displayed(fit) == [
        "Kernfold.DistFit: 100 observations, poisson (mle)",
        "  lambda = 3.1 ± 0.18",
        "  Log-likelihood -216.84566, AIC 435.69132",
        "  Dropped as not finite: 1",
    ]
    @test displayed(fit; compact = true) == [repr(fit)]
    @test "  mean = 1000000002.5 ± 0.56" in displayed(fit_dist(1e9 .+ (1:4), :normal))
end

@testset "weights, notes and reports" begin
    @test "  Effective size: 2.667" in displayed(kde(0:2; weights = [1, 2, 1], bandwidth = 1))
    fit = kde([GALAXIES; NaN]; drop_non_finite = true)
    @test any(contains(first(fit.notes).message), displayed(fit))
    lines = displayed(bandwidth_report(ERUPTIONS, :lscv))
    @test lines[1] == "Kernfold.BandwidthReport: bandwidth 0.1026 (lscv)"
    @test any(startswith("  Minimum at 0.1026"), lines)
end
