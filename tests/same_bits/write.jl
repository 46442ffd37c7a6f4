# Writes what write.c does, through the Julia package.

using Kernfold

for case in split.(readlines("cases.txt"))
    sample, kernel, method = case
    x = collect(reinterpret(Float64, read(sample)))
    fit = kde(x; bandwidth = method, kernel, threads = 3)
    write(
        joinpath("julia", join(case, "-")),
        fit.bandwidth, fit.x, fit.y, Kernfold.logpdf(fit, x), Kernfold.to_bytes(fit),
    )
end
