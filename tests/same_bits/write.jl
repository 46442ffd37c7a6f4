# Writes what write.c does, through the Julia package.

using Kernfold, Statistics
using Kernfold: Fit, JointFit, cdf, logpdf, modes, to_bytes

function answers(fit::Fit)::Vector{Float64}
    band, peaks, region = bands(fit, 0.9), modes(fit), hdr(fit, 0.9)
    return [
        cdf(fit, fit.x); local_bandwidth(fit, fit.x); band.lower; band.upper
        quantile(fit, 0.25); mean(fit); var(fit)
        [peak.x for peak in peaks]; [peak.density for peak in peaks]
        region[1].level; [edge for piece in region for edge in (piece.lower, piece.upper)]
    ]
end

for (i, case) in enumerate(split.(readlines("cases.txt")[2:end]))
    sample, kernel, method, adaptive, lower, upper, boundary, chains, family = case
    x = collect(reinterpret(Float64, read(sample)))
    options = (;
        kernel, boundary, threads = 3,
        adaptive = parse(Float64, adaptive),
        bounds = parse.(Float64, (lower, upper)),
        chain = chains == "0" ? nothing : (eachindex(x) .- 1) .% parse(Int, chains),
    )
    fit = kde(x; bandwidth = method, options...)
    each = kde_each(x, fit.bandwidth .* [1, 2]; options...)
    dist = fit_dist(x, family; threads = 3)
    write(
        joinpath("julia", string(i)),
        fit.bandwidth, fit.x, fit.y, answers(fit), logpdf(fit, x), to_bytes(fit),
        to_bytes(each[2]), dist.parameters..., dist.log_likelihood,
    )
end

function answers(fit::JointFit{D}, x::AbstractMatrix)::Vector{Float64} where {D}
    peaks, lines = modes(fit), D == 2 ? contours(fit, 0.9) : []
    return [
        vec(fit.bandwidth); fit.x; fit.y; D == 2 ? [] : fit.z; vec(fit.density); logpdf(fit, x)
        mean(fit); vec(cov(fit))
        [peak.x[axis] for axis in 1:D for peak in peaks]; [peak.density for peak in peaks]
        only(hdr(fit, 0.9)).level; [value for line in lines for value in [line.x line.y]']
    ]
end

for (i, case) in enumerate(split.(readlines("joint_cases.txt")[2:end]))
    sample, columns, kernel, method, shape, adaptive, lower, boundary, chains = case
    # Row-major, where the others are column-major.
    x = permutedims(reshape(reinterpret(Float64, read(sample)), :, parse(Int, columns)))'
    fit = kde(
        x; bandwidth = method, kernel, shape, boundary, threads = 3,
        adaptive = parse(Float64, adaptive),
        bounds = fill((parse(Float64, lower), Inf), size(x, 2)),
        chain = chains == "0" ? nothing : (axes(x, 1) .- 1) .% parse(Int, chains),
    )
    write(joinpath("julia", "joint$i"), answers(fit, x), to_bytes(fit), to_bytes(marginal(fit, 2)))
end
