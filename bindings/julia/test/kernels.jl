@test length(@inferred kernel_table()) == 7

@testset "the constants of $(row.kernel) are its integrals" for row in kernel_table()
    u = collect(range(-1, 1, 10_001)) .* min(prevfloat(row.half_width, 4), 9)
    density = kernel_pdf.(row.kernel, u)
    @test area(u, density) ≈ 1 rtol = 1e-6
    @test area(u, u .^ 2 .* density) ≈ 1 rtol = 1e-6
    @test area(u, density .^ 2) ≈ row.roughness rtol = 1e-6
    @test row.amise_constant ≈ row.roughness
    @test row.efficiency ≈ 3 / (5√5) / row.roughness
    @test amise_bandwidth(2, 100, row.kernel) ≈ (row.roughness / 200)^(1 / 5)
end

@test amise_bandwidth(3 / (8√π), 1000) ≈ (4 / 3000)^(1 / 5)
@test fails(() -> amise_bandwidth(-1, 100), "roughness")
