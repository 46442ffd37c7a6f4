@testset "$(typeof(x)) gives the fit of its values" for x in (
    Float32.(ERUPTIONS),
    Float16.(ERUPTIONS),
    big.(ERUPTIONS),
    rationalize.(ERUPTIONS),
    Int32.(WAITING),
    Int64.(WAITING),
    UInt8.(WAITING),
    WAITING .> 70,
    view(ERUPTIONS, 1:3:272),
    view(ERUPTIONS, 272:-2:1),
    view(ERUPTIONS, [5, 1, 9, 200]),
    view(permutedims([ERUPTIONS WAITING]), 2, :),
    reinterpret(Float64, complex.(ERUPTIONS, WAITING)),
    reshape(ERUPTIONS, :, 1),
    1:50,
    range(0, 1, 30),
    Any[1, 2.5, 7//2, true],
    Union{Float64,Int64}[1, 2.5, 4],
    Vector{Union{Missing,Float64}}(ERUPTIONS),
    skipmissing([1, missing, 2, 5]),
    (value^2 for value in GALAXIES),
)
    @test to_bytes(kde(x)) == to_bytes(kde(Float64[value for value in x][:]))
end

@testset "a view that repeats one element" begin
    @test kde(view([2.0], StepRangeLen(1, 0, 5)); bandwidth = 0.5)(2) ≈ 0.797885 rtol = 1e-4
end

@testset "strided data are not copied" begin
    x = normals(10^5)
    for data in (x, Float32.(x), round.(Int, 100x), view(x, 10^5:-2:1), reshape(x, :, 1))
        weights = ones(Float32, length(data))
        kde(data; weights)
        @test @allocated(kde(data; weights)) < length(data)
    end
end

@testset "a fit does not borrow its data" begin
    x = copy(ERUPTIONS)
    fit = kde(x; bandwidth = 0.3, tol = 0)
    fill!(x, 0)
    @test fit(3) ≈ direct_sum(ERUPTIONS, 0.3, 3)
end

@testset "missing and non-finite values" begin
    x = [ERUPTIONS; missing; NaN; -Inf]
    @test fails(() -> kde(x), "missing", "index 273", "drop_non_finite")
    fit = kde(x; drop_non_finite = true, bandwidth = 0.3, tol = 0)
    @test fit(3) ≈ direct_sum(ERUPTIONS, 0.3, 3)
    @test fit.observations == 272
    @test only(note.value for note in fit.notes if note.kind == :dropped) == 3
    @test fails(() -> kde([missing, missing]; drop_non_finite = true))
end

@testset "other data are refused" begin
    @test fails(() -> kde(["1", "2"]), "String", "index 1")
    @test fails(() -> kde([1, 2, nothing]), "Nothing", "index 3")
    @test fails(() -> kde([1im, 2]), "Complex")
    @test all(x -> fails(() -> kde(x), "must be a vector"), ("12", 1.5, nothing, ones(2, 2, 2)))
    @test fails(() -> kde(1:10^12), "limit")
    @test fails(() -> kde(ones(3, 0)))
end
