"""The data, written to files so that every tool gets the same values."""

import subprocess
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.signal import lfilter

from plan import DATA, REAL_DATA, Case

Array = NDArray[np.float64]

# No test or study uses this seed, so nothing was tuned to these data.
SEED = 730_514_926
CORRELATION = 0.5
AUTOCORRELATION = 0.9


def draw(case: Case) -> Array:
    """A row for each variable. Heavy tails are Cauchy's, and rounding is to a tenth."""
    rng = np.random.default_rng([SEED, case.n, case.dim, DATA.index(case.data)])
    x: Array = rng.standard_normal((case.dim, case.n))
    x[1:] = CORRELATION * x[0] + np.sqrt(1 - CORRELATION**2) * x[1:]
    if case.sample == "mcmc":
        x = lfilter([np.sqrt(1 - AUTOCORRELATION**2)], [1, -AUTOCORRELATION], x)
    if case.data == "heavy":
        x /= np.abs(rng.standard_normal(case.n))
    if case.data == "skewed":
        x = np.exp(2 * x)
    if case.data == "peaked":
        x = np.where(rng.random(case.n) < 0.5, 0.5 + 1e-4 * x, x)
    if case.data == "offset":
        x = 1.7e9 + 1e3 * rng.exponential(size=x.shape)
    if case.data == "rounded":
        x = np.round(x, 1)
    if case.sample != "plain":
        x = np.abs(x) + (0.5 if case.sample == "positive" else 0)
    return x[:, np.argsort(x[0])] if case.data == "sorted" else x


def write_missing(case: Case) -> None:
    if case.data in REAL_DATA and not Path(case.file).exists():
        script = Path(__file__).with_name("real.R")
        subprocess.run(["Rscript", script, case.data, str(case.dim), case.file], check=True)
    if not Path(case.file).exists():
        draw(case).tofile(case.file)
    if not Path(case.shares).exists():
        np.random.default_rng([SEED, case.n]).random(case.n).tofile(case.shares)


def read(file: str, n: int) -> Array:
    return np.fromfile(file).reshape(-1, n)
