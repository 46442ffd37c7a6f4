@testset "Poisson" begin
    fit = @inferred fit_dist(Int.(dataset("discoveries")), :poisson)
    @test (fit.family, fit.method, fit.discrete, fit.observations) == (:poisson, :mle, true, 100)
    @test fit.parameters.lambda ≈ 3.1
    @test fit.covariance ≈ [3.1 / 100;;]
    @test fit.log_likelihood ≈ -216.84566 rtol = 1e-7
    @test fit.aic ≈ 2 - 2fit.log_likelihood
    @test fit.([2, 2.5]) ≈ [exp(-3.1) * 3.1^2 / 2, 0]
end

let fit = fit_dist(WAITING, :normal)
    @testset "normal" begin
        (; mean, sd) = fit.parameters
        @test [mean, sd^2] ≈ [70.897059, 184.14381] rtol = 1e-7
        @test fit_dist(WAITING, "normal"; method = :moments).parameters.sd^2 ≈ 184.82331 rtol = 1e-7
        @test fit.covariance ≈ [sd^2/272 0; 0 sd^2/544]
        @test fit.standard_errors.sd ≈ sd / √544
        @test @inferred(fit(60)) ≈ direct_sum([mean], sd, 60)
    end

    @testset "it is used like any fit" begin
        @test @inferred(fit(50:90)) == fit.(50:90) == pdf.(fit, 50:90) == map(fit, 50:90)
        @test logpdf(fit, 60) ≈ log(fit(60)) && ismissing(fit(missing))
        @test isequal(fit.([missing NaN]), [missing NaN])
        @test through_serializer(fit) == fit
        @test fails(() -> fit.mean, "parameters")
    end
end

@testset "$family by $method" for (family, names) in (
    :power => (:theta,), :exponential => (:rate,), :lognormal => (:meanlog, :sdlog),
    :gamma => (:shape, :rate), :beta => (:shape1, :shape2),
), method in (:mle, :moments)
    x = ERUPTIONS ./ 6
    fit = fit_dist(x, family; method)
    @test (fit.family, fit.method, keys(fit.parameters)) == (family, method, names)
    @test fit.log_likelihood ≈ sum(logpdf(fit, x))
    @test fit.log_likelihood <= fit_dist(x, family).log_likelihood
    @test fit.covariance ≈ fit.covariance'
    @test collect(fit.standard_errors) ≈ [√fit.covariance[i, i] for i in eachindex(names)]
end

@testset "weights and counts" begin
    counted = fit_dist([1, 2, 4], :gamma; counts = [2, 1, 3])
    @test collect(counted.parameters) ≈ collect(fit_dist([1, 1, 2, 4, 4, 4], :gamma).parameters)
    weighted = fit_dist([1, 2, 4], :exponential; weights = [2, 1, 3])
    @test weighted.parameters.rate ≈ 6 / 16
    @test weighted.effective_size ≈ 36 / 14
end

@testset "bad input" begin
    @test fails(() -> fit_dist([1, 2.5], :poisson), "index 2")
    @test fails(() -> fit_dist([1, 2, -3], :gamma), "gamma", "index 3")
    @test fails(() -> fit_dist([1, missing], :normal), "index 2", "drop_non_finite")
    @test fails(() -> fit_dist([7, 7], :normal), "equal")
    @test fails(() -> fit_dist(WAITING, :weibull), "weibull")
    @test fails(() -> fit_dist(WAITING, :normal; method = :bayes), "bayes")
    @test fails(() -> fit_dist(WAITING, :normal; kernel = :cosine), "unknown keyword `kernel`")
    @test fails(() -> fit_dist(WAITING, :normal; chain = true), "chain")
end
