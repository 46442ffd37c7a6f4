using Kernfold
using Kernfold: C, Fit, from_bytes, kernel_pdf, logpdf, pdf, to_bytes
using Random: Xoshiro
using Serialization: deserialize, serialize
using Test

include("support.jl")

@testset "Kernfold" begin
    @testset "$topic" for topic in (
        "abi", "kde", "columns", "evaluate", "nodes", "bandwidth", "kernels", "stored", "exec",
        "memory", "show",
    )
        include("$topic.jl")
    end

    @testset "public names are documented and unambiguous" begin
        @test isempty(Docs.undocumented_names(Kernfold))
        @test isempty(detect_ambiguities(Kernfold))
        @test !Base.isexported(Kernfold, :pdf) && Base.ispublic(Kernfold, :pdf)
    end
end
