let fit = kde(ERUPTIONS; bandwidth = 0.3), xs = range(0, 7, 60)
    @testset "accuracy" begin
        exact = [direct_sum(ERUPTIONS, 0.3, x) for x in xs]
        @test maximum(abs, fit.(xs) - exact) <= fit.tol * maximum(exact)
        @test logpdf(kde(-1:1; bandwidth = 1), 50) ≈ -1202.518 rtol = 1e-3
    end

    @testset "every spelling agrees" begin
        @test map(fit, xs) == fit.(xs) == fit(xs) == pdf.(fit, xs) == pdf.(Ref(fit), xs)
        @test [logpdf(fit, x) for x in xs] == logpdf.(fit, xs) == logpdf(fit, xs; threads = 1)
        @test fit.(reshape(xs, 3, 4, 5)) == reshape(fit.(xs), 3, 4, 5)
        @test fit.([1 2; 3 4]') == [fit(1) fit(3); fit(2) fit(4)]
        @test fit.(Any[1, 2.5]) == collect(fit.((1, 2.5))) == [fit.(1), fit.(fill(2.5))]
        @test pdf.([fit, fit], [1, 2]) == fit.(1:2)
        @test 2 .* fit.(sqrt.(xs)) == [2fit(√x) for x in xs]
        @test (zeros(60) .= fit.(xs)) == fit(xs)
        @test allunique(zeros(3) .= fit.(2 .+ rand.(Xoshiro(1))))
        @test fit.(Float64[]) == Float64[]
    end

    @testset "derivatives" begin
        exact(x::Real) = direct_sum(ERUPTIONS, 0.3, x)
        step = 1e-4
        slopes = @. (exact(xs + step) - exact(xs - step)) / 2step
        curvatures = @. (exact(xs + step) - 2exact(xs) + exact(xs - step)) / step^2
        @test @inferred(derivative(fit, xs)) ≈ slopes rtol = 1e-3
        @test derivative(fit, xs; order = 2) ≈ curvatures rtol = 1e-3
        @test derivative.(fit, xs; order = 2) == derivative(fit, xs; order = 2)
        @test @inferred(derivative(fit, 2)) == only(derivative.(fit, [2]))
        @test ismissing(derivative(fit, missing))
        @test fails(() -> derivative(fit, 2; order = 3), "`order`")
        @test fails(() -> derivative(kde(ERUPTIONS; kernel = :rectangular), 2), "rectangular")
    end

    @testset "a broadcast is evaluated whole" begin
        @test Base.broadcasted(fit, xs) isa Vector{Float64}
        @test Base.broadcasted(logpdf, fit, Base.broadcasted(sqrt, xs)) isa Vector{Float64}
    end

    @testset "points that are not finite" begin
        @test isequal(fit.([NaN, Inf, missing, 2]), [NaN, 0, missing, fit(2)])
        @test isnan(logpdf(fit, NaN)) && ismissing(fit(missing)) && ismissing(logpdf(fit, missing))
    end

    @testset "inference and allocation" begin
        @test @inferred(fit(2)) isa Float64
        @test @inferred(broadcast(logpdf, fit, xs)) isa Vector{Float64}
        allocated(fit::Fit) = @allocated fit(2.0) + logpdf(fit, 2.0)
        @test allocated(fit) == 0
    end
end
