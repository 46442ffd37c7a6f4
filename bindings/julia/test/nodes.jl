@testset "the default nodes resolve the estimate" begin
    for x in (ERUPTIONS, [normals(999); 1e5])
        fit = kde(x; bandwidth = 0.25)
        @test area(fit.x, fit.y) ≈ 1 atol = 1e-3
        @test (fit.x, fit.y) == Tuple(@inferred nodes(fit))[1:2]
        @test fit.x === fit.x
    end
end

@testset "a window only chooses where to look" begin
    fit = kde(ERUPTIONS; bandwidth = 0.3, from = 2, to = 3, n = 21)
    @test fit.x ≈ range(2, 3, 21)
    @test maximum(abs, fit.y - direct_sum.(Ref(ERUPTIONS), 0.3, fit.x)) <= 1e-4 * fit(4.4)
    @test to_bytes(fit) == to_bytes(kde(ERUPTIONS; bandwidth = 0.3))
    x, _ = nodes(fit; cut = 1, n = 100)
    @test [x[1], x[end]] ≈ [minimum(ERUPTIONS) - 0.3, maximum(ERUPTIONS) + 0.3]
end

@testset "a coarse window is noted" begin
    @test :coarse_window in kinds(kde(ERUPTIONS; bandwidth = 0.01, n = 5).notes)
    @test kinds(nodes(kde(ERUPTIONS; bandwidth = 0.01); n = 5).notes) == [:coarse_window]
end

@testset "a bad window fails at once" begin
    @test fails(() -> kde(ERUPTIONS; from = 3, to = 2))
    @test fails(() -> kde(ERUPTIONS; from = NaN), "from")
    @test all(n -> fails(() -> kde(ERUPTIONS; n), "`n`"), (0, -1, 10^12, big(2)^70))
end
