"""The speed and memory that the project promises, and the figure measured for each."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import direct
from plan import GENERAL_JOBS, LANGUAGES, SHAPED_DATA, USUAL_DATA, Case, unbounded
from results import Results

# How many times as fast as the peer R must be: at n <= 1e4, and at n >= 1e6.
OTHER_KERNELS = ("epanechnikov", "biweight", "triangular", "rectangular", "cosine")
OVER_FASTEST_PEER = {"gaussian": (2, 6), "silverman": (2, 15)}
OVER_FASTEST_PEER |= dict.fromkeys(OTHER_KERNELS, (2, 2))
OVER_UCV = {"auto": (3, 30), "lscv": (3, 30)}

# On normal data through R: (job, n) -> the peer, and how many times as fast.
OVER_NAMED_PEER = {
    ("2d_given", 10**6): ("bkde2D", 10),
    ("3d_given", 10**6): ("ks", 10),
    ("2d_lscv", 10**4): ("Hlscv", 100),
    ("sj", 10**6): ("bw.SJ", 30),
    ("predict", 10**6): ("approx", 5),
}

# On 1e6 normal points through R: job -> the plain job, and the most times its cost.
OVER_PLAIN_FIT = {
    "mcmc_bounded": ("mcmc_plain", 3),
    "default_weights": ("default", 2.5),
    "adaptive": ("auto", 4),
    "local": ("auto", 4),
    "lcv": ("auto", 10),
    "weights": ("gaussian", 2.5),
}

# A stream of 1e7 rows with its fit, against this one-shot job at 1e6.
ONE_SHOT = {"2d_accumulator": "2d_auto", "3d_accumulator": "3d_auto_fit"}

# The default `tol` in each dimension.
TOLERANCES = {1: 1e-4, 2: 1e-3, 3: 1e-2}


class Figure(NamedTuple):
    target: str
    where: str
    value: float
    least: float = 0
    most: float = math.inf

    def is_met(self) -> bool:
        return self.least <= self.value <= self.most


def against_peers(results: Results, case: Case) -> Iterator[Figure]:
    def speedup(peer: str, language: str = "r", job: str = "") -> float:
        return results.timing(case, peer, job).seconds / results.timing(case, language).seconds

    is_large = case.n >= 10**6
    sizes = "n >= 1e6" if is_large else "n <= 1e4"
    is_light = case.data in USUAL_DATA and case.data != "heavy"
    value = speedup(peer := results.fastest_peer(case).tool)
    yield Figure("Fastest peer over any job in R", f"{case.name} by {peer}", value, 1)
    if (case.job, case.data, case.n) == ("gaussian", "normal", 10**6):
        yield Figure("bkde over gaussian in R on one thread", case.name, speedup("bkde", "r1"), 6)
    if (case.job, case.data) == ("2d_given", "heavy"):
        yield Figure("bkde2D over 2d_given in R on Cauchy data", case.name, speedup("bkde2D"), 2)
    if is_light and case.job == "default":
        target = f"density() over the default in R, {sizes}"
        yield Figure(target, case.name, speedup("density"), 30 if is_large else 2)
    if is_light and case.job in OVER_FASTEST_PEER:
        value = speedup(results.fastest_peer(case).tool)
        least = OVER_FASTEST_PEER[case.job][is_large]
        yield Figure(f"Fastest peer over {case.job} in R, {sizes}", case.name, value, least)
    if is_light and case.job in OVER_UCV:
        target = f'density(bw = "ucv") over {case.job} in R, {sizes}'
        yield Figure(target, case.name, speedup("density"), OVER_UCV[case.job][is_large])
    if case.data == "normal" and (case.job, case.n) in OVER_NAMED_PEER:
        peer, least = OVER_NAMED_PEER[case.job, case.n]
        yield Figure(f"{peer} over {case.job} in R", case.name, speedup(peer), least)
    if case.data == "normal" and case.n == 100 and case.job in ("auto", "auto_2_nodes"):
        for language in ("c", "julia"):
            value = speedup("density", language, "silverman")
            yield Figure(f"density() over {case.job} in {language}", case.name, value, 10)


def against_ourselves(results: Results, case: Case) -> Iterator[Figure]:
    seconds = results.timing(case, "r").seconds
    if case.data == "heavy" and case.n >= 10**6 and case.job in OVER_FASTEST_PEER | OVER_UCV:
        value = seconds / results.timing(case, "r", data="normal").seconds
        yield Figure("Heavy tails over normal data in R", case.name, value, most=4)
    if case.data in ("heavy", *SHAPED_DATA) and case.n == 10**6 and case.job in GENERAL_JOBS:
        value = seconds / results.timing(case, "r", data="normal").seconds
        yield Figure(f"Other shapes over normal data for {case.job} in R", case.name, value, most=3)
    if case.data == "normal" and case.n == 10**6 and case.job in OVER_PLAIN_FIT:
        plain, most = OVER_PLAIN_FIT[case.job]
        value = seconds / results.timing(case, "r", plain).seconds
        yield Figure(f"{case.job} over {plain} in R", case.name, value, most=most)
    if "bounded" in case.options:
        value = seconds / results.timing(case, "r", unbounded(case.job)).seconds
        yield Figure(f"With bounds over without in {case.dim}-D in R", case.name, value, most=5)
    if (case.job, case.data, case.n) == ("default", "normal", 10**7):
        value = results.timing(case, "r1").seconds / results.timing(case, "sum").seconds
        yield Figure("The default in R on one thread over one sum", case.name, value, most=3)
    if case.data == "normal" and case.n == 10**7 and case.job in ONE_SHOT:
        value = 10 * results.timing(case, "r", ONE_SHOT[case.job], n=10**6).seconds / seconds
        yield Figure("A joint stream's rate over one shot's in R", case.name, value, 0.5)
    if case.n == 10**7:
        for language in LANGUAGES:
            large, small = results.timing(case, language), results.timing(case, language, n=10**6)
            value = large.seconds / small.seconds
            yield Figure(f"Time at 1e7 over 1e6 in {language}", case.name, value, most=15)
            yield Figure("Heap at 1e7 over 1e6", case.name, large.bytes / small.bytes, most=10)
    if case.dim > 1 and case.data == "normal" and (case.job, case.n) in OVER_NAMED_PEER:
        megabytes = results.timing(case, "rust").bytes / 1e6
        yield Figure("Heap of the joint jobs above, in MB", case.name, megabytes, most=100)


def correctness(results: Results, case: Case) -> Iterator[Figure]:
    failures = sum(bool(results.timing(case, language).failure) for language in LANGUAGES)
    yield Figure("Languages in which a job fails", case.name, failures, most=0)
    yield Figure("Differing answers", case.name, not results.languages_agree(case), most=0)
    if (error := direct.error(case, "r")) is not None:
        yield Figure(f"Our error in {case.dim}-D", case.name, error, most=TOLERANCES[case.dim])


def figures(results: Results) -> list[Figure]:
    """Those that this run measured."""
    found = [
        figure
        for check in (against_peers, against_ourselves, correctness)
        for case in results.cases.values()
        for figure in check(results, case)
    ]
    for where, seconds in results.refusals.items():
        found.append(Figure("Seconds to refuse, in 2 GB", where, seconds, most=1))
    for name, (_, seconds, growth) in results.calls.items():
        found.append(Figure("Seconds for a demanding call in R", name, seconds, most=1))
        found.append(Figure("Its time with ten times the data", name, growth, most=15))
    return [figure for figure in found if not math.isnan(figure.value)]
