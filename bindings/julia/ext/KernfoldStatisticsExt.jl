"Statistics' functions of a `Kernfold.Fit`, as a distribution."
module KernfoldStatisticsExt

using Base.Broadcast: DefaultArrayStyle
using Kernfold: Fit, broadcast_whole, expectation, inverse_cdf, variance
using Statistics: Statistics, quantile

"""
    quantile(fit::Kernfold.Fit, p)

The inverse of `Kernfold.cdf`, at a probability or an array or tuple of them. At 0 and 1 it gives
the ends of the support.
"""
Statistics.quantile(fit::Fit, p; exec...) = inverse_cdf(fit, p; exec...)

Base.broadcasted(style::DefaultArrayStyle, ::typeof(quantile), fit::Ref{Fit}, ps) =
    broadcast_whole(style, quantile, fit, ps)

Statistics.median(fit::Fit) = quantile(fit, 0.5)

"""
    mean(fit::Kernfold.Fit)

The estimate's mean. For a periodic fit it is the mean between the bounds, not the circular mean.
"""
Statistics.mean(fit::Fit) = expectation(fit)

"""
    var(fit::Kernfold.Fit)

The estimate's variance, which exceeds the sample's by about h².
"""
Statistics.var(fit::Fit) = variance(fit)

Statistics.std(fit::Fit) = sqrt(variance(fit))

end
