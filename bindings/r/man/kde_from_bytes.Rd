\name{kde_from_bytes}
\alias{kde_from_bytes}
\title{Open a stored fit}
\description{
  Rebuilds a fit from the library's stored form, whether R, Julia, C or Rust wrote
  it. Within R, \code{\link{saveRDS}} is enough.
}
\usage{
kde_from_bytes(x, n = NULL, from = NULL, to = NULL, cut = 4)
}
\arguments{
  \item{x}{a raw vector, such as the \code{stored} field of a fit. Damaged bytes
    are an error.}
  \item{n, from, to, cut}{the nodes, as for \code{\link{kde}}.}
}
\value{A fit, as from \code{\link{kde}}. The bytes hold no column names, and no
  \code{points} for \code{plot}.}
\examples{
path <- tempfile()
writeBin(kde(faithful$eruptions)$stored, path)

bytes <- readBin(path, "raw", file.size(path))
kde_from_bytes(bytes)
unlink(path)
}
\keyword{smooth}
