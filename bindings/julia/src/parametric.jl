# Parametric families, by maximum likelihood or by moments.

"""
    Kernfold.DistFit

A parametric fit, made by [`fit_dist`](@ref). Like a [`Kernfold.Fit`](@ref), it is called for the
density, and [`Kernfold.pdf`](@ref) and [`Kernfold.logpdf`](@ref) take it.

# Properties
- `family`, `method`: what was fitted, and how.
- `parameters`, `standard_errors`: named tuples, such as `(; mean, sd)`.
- `covariance`: the estimates' large-sample covariance matrix, if the family is the right one.
- `log_likelihood`, `aic`: at the estimates.
- `observations`, `effective_size`, `dropped`: how many observations were used, how many equally
  weighted ones they are worth, and how many were dropped.
- `discrete`: whether the family lives on whole numbers, so that its density is a probability.
"""
struct DistFit <: Estimate
    dist::C.Dist
end

"""
    fit_dist(x, family; method = :mle, options...) -> Kernfold.DistFit

Fit a family of distributions to the sample `x`, by maximum likelihood (`:mle`) or by `:moments`.
The options are `weights`, `counts`, `drop_non_finite`, `threads` and `progress`, as for
[`kde`](@ref).

| Family         | Parameters             | Data       |
|:---------------|:-----------------------|:-----------|
| `:poisson`     | `lambda`               | 0, 1, 2, … |
| `:power`       | `theta`, in θx^(θ - 1) | 0 < x < 1  |
| `:normal`      | `mean`, `sd`           | any        |
| `:exponential` | `rate`                 | x ≥ 0      |
| `:lognormal`   | `meanlog`, `sdlog`     | x > 0      |
| `:gamma`       | `shape`, `rate`        | x > 0      |
| `:beta`        | `shape1`, `shape2`     | 0 < x < 1  |

Distributions.jl's `Exponential` and `Gamma` take a scale, which is `1 / rate`.

# Examples
```julia
fit = fit_dist(exp.(randn(1000)), :lognormal)
fit.parameters.sdlog, fit.aic, fit(1.5)
```
"""
function fit_dist(
    x, family::Name; method::Name = :mle, threads::Integer = 0, progress = nothing,
    about_sample...,
)
    codes = family_code(family), estimation_code(method)
    return dist_fit(Sample(x; about_sample...), codes..., threads, progress)
end

function dist_fit(sample::Sample, family::Int32, method::Int32, threads::Integer, progress)::DistFit
    dist = Ref{C.Dist}()
    GC.@preserve sample with_exec(threads, progress) do exec
        @checked gc_safe = true kernfold_dist_fit(
            sample.view::Ref{C.Sample}, family::Int32, method::Int32, dist::Ref{C.Dist},
            sizeof(C.Dist)::Csize_t, exec::Ref{C.Exec},
        )
    end
    return DistFit(dist[])
end

family_code(name::Name)::Int32 =
    output(code -> @checked(kernfold_family_parse(name::Cstring, code::Ref{Int32})), Int32)

estimation_code(name::Name)::Int32 =
    output(code -> @checked(kernfold_estimation_parse(name::Cstring, code::Ref{Int32})), Int32)

family_name(code::Int32) = symbol(@ccall libkernfold.kernfold_family_name(code::Int32)::Cstring)

estimation_name(code::Int32) =
    symbol(@ccall libkernfold.kernfold_estimation_name(code::Int32)::Cstring)

parameter_name(family::Int32, index::Int) = symbol(
    @ccall libkernfold.kernfold_family_parameter_name(family::Int32, (index - 1)::Csize_t)::Cstring
)

Base.propertynames(::DistFit) = (
    :family, :method, :parameters, :standard_errors, :covariance, :log_likelihood, :aic,
    :observations, :effective_size, :dropped, :discrete,
)

@inline function Base.getproperty(fit::DistFit, name::Symbol)
    dist = getfield(fit, :dist)
    name === :family && return family_name(dist.family)
    name === :method && return estimation_name(dist.method)
    name === :parameters && return by_parameter(dist, dist.parameters)
    name === :standard_errors && return by_parameter(dist, dist.standard_errors)
    name === :covariance && return covariance_matrix(dist)
    name === :log_likelihood && return dist.log_likelihood
    name === :aic && return dist.aic
    name === :observations && return dist.observations
    name === :effective_size && return dist.effective_size
    name === :dropped && return Int(dist.dropped)
    name === :discrete && return !iszero(dist.discrete)
    throw(no_property(fit, name))
end

by_parameter(dist::C.Dist, values::NTuple{C.MAX_PARAMETERS,Float64}) =
    NamedTuple(parameter_name(dist.family, i) => values[i] for i in 1:Int(dist.count))

function covariance_matrix(dist::C.Dist)::Matrix{Float64}
    count = Int(dist.count)
    return [dist.covariance[(i-1)*count+j] for i in 1:count, j in 1:count]
end

pdf(fit::DistFit, x::Union{Real,Points}; exec...) = dist_pdf(fit, false, x; exec...)
logpdf(fit::DistFit, x::Union{Real,Points}; exec...) = dist_pdf(fit, true, x; exec...)

function dist_pdf(fit::DistFit, take_log::Bool, x; options...)
    (; family, parameters, count) = getfield(fit, :dist)
    return at_points(x; options...) do points, values, exec
        @checked gc_safe = true kernfold_dist_pdf(
            family::Int32, Ref(parameters)::Ptr{Cdouble}, count::Csize_t, take_log::Int32,
            points::Ptr{C.Column}, values::Ptr{Cdouble}, length(values)::Csize_t,
            exec::Ref{C.Exec},
        )
    end
end
