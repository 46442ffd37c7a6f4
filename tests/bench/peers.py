"""The driver for the peers in Python. See plan.py."""

import logging
import math
import warnings
from collections.abc import Callable
from time import perf_counter

import numpy as np
from getdist import MCSamples, chains
from KDEpy import FFTKDE
from scipy.stats import gaussian_kde
from sklearn.neighbors import KernelDensity
from statsmodels.nonparametric.kde import KDEUnivariate
from statsmodels.nonparametric.kernel_density import KDEMultivariate

import samples
from direct import COMPACT, curve_path
from plan import Case, read_plan
from samples import Array

NODES = 512
SCORED_ROWS = 100
KDEPY_KERNELS = {"epanechnikov": "epa", "triangular": "tri", "rectangular": "box"}

# The h of every axis, the nodes of each axis, and the estimate with the last axis fastest.
Curve = tuple[float, list[Array], Array]
Task = Callable[[], Curve | None]


def kdepy(case: Case, x: Array) -> Task:
    bandwidth = {"given": case.h, "silverman": "silverman", "auto": "ISJ"}[case.bandwidth]
    weights = np.fromfile(case.shares) if case.options == "weights" else None
    kernel = KDEPY_KERNELS.get(case.kernel, case.kernel)
    rows, shape = np.ascontiguousarray(x.T), (case.nodes or NODES,) * case.dim

    def task() -> Curve:
        estimator = FFTKDE(kernel=kernel, bw=bandwidth).fit(rows, weights)
        grid, values = estimator.evaluate(shape)
        first, last = np.atleast_1d(grid[0], grid[-1])
        axes = [np.linspace(*span) for span in zip(first, last, shape, strict=True)]
        return estimator.bw, axes, values.reshape(shape)

    return task


def statsmodels(case: Case, x: Array) -> Task:
    bandwidth = case.h if case.bandwidth == "given" else case.bandwidth

    def task() -> Curve:
        fit = KDEUnivariate(x[0]).fit(bw=bandwidth, gridsize=NODES)
        return fit.bw, [fit.support], fit.density

    return task


def statsmodels_cv(case: Case, x: Array) -> Task:
    method = {"lscv": "cv_ls", "lcv": "cv_ml"}[case.bandwidth]

    def task() -> Curve | None:
        fit = KDEMultivariate(x.T, "c" * case.dim, bw=method)
        if case.call == "select":
            return None
        nodes = np.linspace(x.min(), x.max(), NODES)
        return fit.bw[0], [nodes], fit.pdf(nodes)

    return task


def interp(case: Case, x: Array) -> Task:
    nodes, values = FFTKDE(bw=case.h).fit(x[0]).evaluate(NODES)
    return lambda: (case.h, [x[0, :NODES]], np.interp(x[0], nodes, values)[:NODES])


def direct_task(case: Case, x: Array, density: Callable[[Array], Array]) -> Task:
    """For a tool with no grid of its own. `density` fits, and evaluates at columns of points."""
    shape = (case.nodes or NODES,) * case.dim

    def scores() -> None:
        np.log(density(x[:, :SCORED_ROWS]))

    def curve() -> Curve:
        axes = [np.linspace(v.min() - 3 * case.h, v.max() + 3 * case.h, shape[0]) for v in x]
        points = np.reshape(np.meshgrid(*axes, indexing="ij"), (case.dim, -1))
        return case.h, axes, density(points).reshape(shape)

    return scores if case.call == "scores" else curve


def scipy(case: Case, x: Array) -> Task:
    # Its kernel has the shape of the data's covariance, so only in 1-D is it the same estimate.
    factor = case.h / x[0].std(ddof=1)
    task = direct_task(case, x, lambda points: gaussian_kde(x, factor)(points))
    return lambda: [None, task()][case.dim == 1]


def sklearn(case: Case, x: Array) -> Task:
    # Its bandwidth is a compact kernel's half-width. Its tree may stop at our default tolerance.
    width = case.h * (COMPACT[case.kernel][0] if case.kernel in COMPACT else 1)
    estimator = KernelDensity(bandwidth=width, kernel=case.kernel, rtol=1e-4)
    rows = np.ascontiguousarray(x.T)
    return direct_task(case, x, lambda at: np.exp(estimator.fit(rows).score_samples(at.T)))


def getdist(case: Case, x: Array) -> Task:
    chains.print_load_details = False
    names = ["a", "b"][: case.dim]
    ranges = dict.fromkeys(names if "bounded" in case.options else (), (0, None))
    weights = np.fromfile(case.shares) if case.options == "weights" else None
    sampler = "mcmc" if "chains" in case.options else "uncorrelated"
    rows = np.ascontiguousarray(x.T)

    def task() -> None:
        draws = MCSamples(
            samples=rows, weights=weights, names=names, ranges=ranges, sampler=sampler
        )
        (draws.get1DDensity if case.dim == 1 else draws.get2DDensity)(*names)

    return task


PEERS = {
    "GetDist": getdist,
    "SciPy": scipy,
    "sklearn": sklearn,
    "KDEpy": kdepy,
    "statsmodels": statsmodels,
    "statsmodels_cv": statsmodels_cv,
    "interp": interp,
}


def best_seconds(case: Case, task: Task) -> tuple[float, Curve | None]:
    best, spent, batches, calls = math.inf, 0.0, 0, 1
    while spent < case.least or (batches < 3 and spent < case.most):
        start = perf_counter()
        for _ in range(calls):
            curve = task()
        seconds = perf_counter() - start
        best, spent, batches = min(best, seconds / calls), spent + seconds, batches + 1
        calls *= 2 if seconds < 1e-3 else 1
    return best, curve


def time_peer(case: Case, name: str) -> None:
    seconds, failure = math.nan, ""
    try:
        seconds, curve = best_seconds(case, PEERS[name](case, samples.read(case.file, case.n)))
    except (ValueError, ArithmeticError) as error:
        curve, failure = None, " ".join(str(error).split())
    if curve:
        h, axes, values = curve
        parts = [h**2 * np.eye(case.dim), np.array(values.shape), *axes, values.T]
        np.concatenate(parts, axis=None).tofile(curve_path(case, name))
    print(case.name, name, seconds, math.nan, math.nan, failure, sep="\t")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable()
    for planned in read_plan():
        for peer in planned.peers.split(","):
            if peer in PEERS:
                time_peer(planned, peer)
