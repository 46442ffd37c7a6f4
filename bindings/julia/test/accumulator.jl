@testset "chunks and merges give the fit of the whole" begin
    x = ERUPTIONS
    first, second = push!(accumulator(), x[1:100]), accumulator(memory = 2^18)
    foreach(value -> push!(second, value), x[101:end])
    all = merge(first, second)
    @test (first.n, all.n, all.dim, all.memory) == (100, 272, 1, 2^25)
    @test Kernfold.to_bytes(kde(all)) == Kernfold.to_bytes(kde(x))
    @test bandwidth(all, :lscv) == bandwidth(x, :lscv)
    @test cv_score(all, 0.2) == cv_score(x, 0.2)
    @test repr(all) == "Kernfold.Accumulator(dim = 1, n = 272)"

    weighted = append!(accumulator(), [0, 2])
    push!(weighted, 1; weights = 2)
    @test kde(weighted; bandwidth = 0.5)(1) ≈ 0.452933 rtol = 1e-6
end

@testset "copies are independent, and cross a stream" begin
    acc = push!(accumulator(), ERUPTIONS)
    stream = IOBuffer()
    serialize(stream, acc)
    stored = Kernfold.to_bytes(acc)
    opened = Kernfold.from_bytes(Kernfold.Accumulator, stored)
    for other in (copy(acc), deepcopy(acc), deserialize(seekstart(stream)), opened)
        @test Kernfold.to_bytes(other) == stored
        @test (merge!(other, other).n, acc.n) == (544, 272)
    end
    @test_throws "damaged" Kernfold.from_bytes(Kernfold.Accumulator, stored[1:end-1])
end

@testset "tasks may share one" begin
    acc = accumulator()
    @sync for _ in 1:8
        Threads.@spawn foreach(_ -> kde(push!(acc, ERUPTIONS)), 1:20)
    end
    @test acc.n == 160 * 272
end

@testset "bad input changes nothing" begin
    acc = push!(accumulator(), ERUPTIONS)
    @test_throws "index 2" push!(acc, [1, NaN])
    @test_throws DimensionMismatch push!(acc, ones(5, 2))
    @test_throws "draws themselves" push!(acc, ERUPTIONS; chain = true)
    @test_throws "go to `push!`" kde(acc; weights = [1])
    @test_throws "themselves" fit_dist(acc, :normal)
    @test_throws "memory" accumulator(memory = 10)
    @test acc.n == 272
    @test push!(acc, [1, missing]; drop_non_finite = true).dropped == 1
    @test_throws "more memory" kde(push!(accumulator(memory = 2^18), sin.(1:10^4)); tol = 0)
end

@testset "two variables" begin
    acc = push!(accumulator(2), [ERUPTIONS WAITING][1:100, :])
    foreach(row -> push!(acc, row), zip(ERUPTIONS[101:end], WAITING[101:end]))
    fit = kde(deepcopy(acc); bandwidth = [0.25, 4])
    @test pdf(fit, [2, 55]) ≈ 0.02235719 rtol = 1e-3
    @test bandwidth(acc, :normal) ≈ bandwidth((ERUPTIONS, WAITING), :normal)
    @test_throws DimensionMismatch merge!(acc, accumulator())
end
