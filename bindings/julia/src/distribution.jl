# Quantiles, moments and draws. The Statistics extension gives the first two their usual names.

inverse_cdf(fit::Fit, probability::Real) = output(Cdouble) do value
    @checked kernfold_fit_quantile(fit::Handle, probability::Cdouble, value::Ref{Cdouble})
end
inverse_cdf(fit::Fit, probabilities::Tuple) = map(p -> inverse_cdf(fit, p), probabilities)
inverse_cdf(fit::Fit, probabilities::Union{Points,Missing}; exec...) =
    evaluate(fit, C.QUANTITY_QUANTILE, probabilities; exec...)

expectation(fit::Fit) = output(Cdouble) do value
    @checked gc_safe = true kernfold_fit_mean(fit::Handle, value::Ref{Cdouble}, 1::Csize_t)
end

variance(fit::Fit) = output(Cdouble) do value
    @checked gc_safe = true kernfold_fit_variance(fit::Handle, value::Ref{Cdouble}, 1::Csize_t)
end

Random.gentype(::Type{Fit}) = Float64

"""
    rand([rng], fit::Kernfold.Fit, [dims...])
    rand!([rng], array, fit::Kernfold.Fit)

Independent draws from the estimate. Each call takes one seed from `rng`, so the draws follow
`Random.seed!` and do not depend on the number of threads.
"""
Random.rand(rng::AbstractRNG, sampler::SamplerTrivial{Fit}) =
    output(value -> draw!(value, sampler[], rand(rng, UInt64), C_NULL), Cdouble)

function Random.rand!(rng::AbstractRNG, values::Array{Float64}, sampler::SamplerTrivial{Fit})
    seed = rand(rng, UInt64)
    with_exec(exec -> draw!(values, sampler[], seed, Ref(exec)), 0, nothing)
    return values
end

Random.rand!(rng::AbstractRNG, values::AbstractArray, sampler::SamplerTrivial{Fit}) =
    copyto!(values, rand(rng, sampler, size(values)))

function draw!(values::Union{Ref{Float64},Array{Float64}}, fit::Fit, seed::UInt64, exec::Ref)
    @checked gc_safe = true kernfold_fit_draw(
        fit::Handle, seed::UInt64, length(values)::Csize_t, values::Ptr{Cdouble},
        length(values)::Csize_t, exec::Ptr{C.Exec},
    )
end
