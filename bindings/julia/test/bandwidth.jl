@testset "$method" for (x, method, kernel, expected) in (
    (ERUPTIONS, :lscv, :gaussian, 0.102627),
    (ERUPTIONS, :silverman, :gaussian, 0.334777),
    (ERUPTIONS, :nrd0, :gaussian, 0.334777),
    (ERUPTIONS, :normal, :gaussian, 0.394293),
    (ERUPTIONS, :scott, :gaussian, 0.371974),
    (ERUPTIONS, :lcv, :gaussian, 0.102679),
    (ERUPTIONS, :sj, :gaussian, 0.13968),
    (ERUPTIONS, "SJ-ste", :gaussian, 0.13968),
    (ERUPTIONS, :sj_dpi, :gaussian, 0.16535),
    (ERUPTIONS, "SJ-dpi", :gaussian, 0.16535),
    (ERUPTIONS, :bcv, :gaussian, 0.15757),
    (GALAXIES, :lcv, :gaussian, 0.645379),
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

@testset "likelihood cross-validation" begin
    left_out(i::Int) = direct_sum(GALAXIES[1:end .!= i], 0.7, GALAXIES[i])
    @test cv_score(GALAXIES, 0.7, :lcv) ≈ -mean(log ∘ left_out, eachindex(GALAXIES)) rtol = 1e-4
    report = bandwidth_report(GALAXIES, :lcv)
    @test report.bandwidth in report.minima.bandwidth && length(report.curve.score) > 5
    @test kde(ERUPTIONS; bandwidth = "SJ-dpi").method == :sj_dpi
end

@test fails(() -> bandwidth(ERUPTIONS; bandwidth = 1), "unknown keyword")
