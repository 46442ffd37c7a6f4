@testset "$method" for (x, method, kernel, expected) in (
    (ERUPTIONS, :lscv, :gaussian, 0.102627),
    (ERUPTIONS, :silverman, :gaussian, 0.334777),
    (ERUPTIONS, :nrd0, :gaussian, 0.334777),
    (ERUPTIONS, :normal, :gaussian, 0.394293),
    (ERUPTIONS, :scott, :gaussian, 0.371974),
    (WAITING, :lscv, :gaussian, 2.63942),
    (GALAXIES, :lscv, :biweight, 0.592523),
)
    @test @inferred(bandwidth(x, method; kernel)) ≈ expected rtol = 1e-3
    @test bandwidth(x, method; kernel, adjust = 2) ≈ 2expected rtol = 1e-3
end

@testset "reports" begin
    report = @inferred bandwidth_report(GALAXIES, :lscv)
    @test (report.bandwidth, report.method) == (bandwidth(GALAXIES, :lscv), :lscv)
    @test report.bandwidth in report.minima.bandwidth
    @test issorted(report.curve.bandwidth)
    @test length(report.curve.score) == length(report.curve.bandwidth) > 5
    @test report.minima.score ≈ cv_score(GALAXIES, report.minima.bandwidth) rtol = 1e-3
    @test isempty(bandwidth_report(GALAXIES, :scott).curve.score)

    notes = bandwidth_report(round.(3 .* normals(1000))).notes
    @test only(note.value for note in notes if note.kind == :rounded) ≈ 1
end

@testset "scores" begin
    @test @inferred(cv_score(ERUPTIONS, 0.3)) ≈ -0.3984967 rtol = 1e-4
    @test cv_score(ERUPTIONS, 0.3, :m1) ≈ -0.3958464 rtol = 1e-4
    @test cv_score(ERUPTIONS, 0.3; kernel = :biweight) ≈ -0.3940040 rtol = 1e-4
    @test @inferred(cv_score(ERUPTIONS, 0.1:0.1:0.3))[3] ≈ -0.3984967 rtol = 1e-4
    @test fails(() -> cv_score(ERUPTIONS, -1), "bandwidth")
    @test fails(() -> cv_score(ERUPTIONS, 0.3, :scott))
end

@test fails(() -> bandwidth(ERUPTIONS; bandwidth = 1), "unknown keyword")
