\name{kernel_table}
\alias{kernel_table}
\alias{kernel_pdf}
\alias{amise_bandwidth}
\title{Kernels and their asymptotically best bandwidth}
\description{
  \code{kernel_table} lists the kernels, each scaled to unit variance, and
  \code{kernel_pdf} evaluates one.
  \code{amise_bandwidth} gives the bandwidth
  \eqn{(C_K / (n R(f'')))^{1/5}}{(C_K / (n R(f'')))^(1/5)} that minimises the
  asymptotic mean integrated squared error for a known density \eqn{f}. Here
  \eqn{R(g)} is the integral of \eqn{g^2}.
}
\usage{
kernel_table()

kernel_pdf(u, kernel = "gaussian")

amise_bandwidth(roughness, n, kernel = "gaussian")
}
\arguments{
  \item{u}{a vector of points.}
  \item{roughness}{\eqn{R(f'')}, one value or a vector.}
  \item{n}{the sample size, one value or a vector.}
  \item{kernel}{a kernel's name, or the start of one.}
}
\value{
  \code{kernel_pdf} and \code{amise_bandwidth} return vectors.
  \code{kernel_table} returns a data frame with a row for each kernel:
  \item{kernel}{its name.}
  \item{half_width}{how many bandwidths it reaches to each side. Divide by this to
    convert a bandwidth from a text whose kernels lie on \eqn{[-1, 1]}.}
  \item{roughness}{\eqn{R(K)}.}
  \item{efficiency}{relative to the Epanechnikov kernel.}
  \item{amise_constant}{\eqn{C_K}.}
}
\examples{
kernel_table()
curve(kernel_pdf(x, "biweight"), -3, 3)

## For a standard normal this is the rule 1.06 n^(-1/5).
amise_bandwidth(3 / (8 * sqrt(pi)), n = c(100, 1e6))
}
\keyword{smooth}
