"""The cases to time, and the rows that the drivers print for them.

A driver runs in the output folder. It reads `plan.tsv`, which has a header and a `Case` a line,
and prints a `Timing` for each case and tool. It times batches of calls, doubling the batch until
it takes a millisecond, and keeps the best time of a call. It stops once it has spent `least`
seconds and either made three batches or spent `most`.
"""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

SIZES = (100, 10**4, 10**6, 10**7)
USUAL_DATA = ("normal", "sorted", "rounded", "heavy")
SHAPED_DATA = ("skewed", "peaked", "offset")
# The tables of real.R, each at its own size.
REAL_DATA = {"Boston": 506, "quakes": 1000, "diamonds": 53940}
DATA = (*USUAL_DATA, *SHAPED_DATA, *REAL_DATA)

# What a job runs on besides the usual data. A brief run takes these and normal data only.
GENERAL_JOBS = ("default", "auto")
FURTHER_DATA = dict.fromkeys(GENERAL_JOBS, ("heavy", *SHAPED_DATA, *REAL_DATA))
FURTHER_DATA |= dict.fromkeys(("gaussian", "2d_given"), ("heavy", *REAL_DATA))
FURTHER_DATA |= dict.fromkeys(("2d_multiscale", "3d_multiscale"), tuple(REAL_DATA))

LANGUAGES = ("rust", "c", "cpp", "r", "julia")
# Our tools: the languages, R on one thread, and one vectorised sum over the data in Rust.
OURS = (*LANGUAGES, "r1", "sum")

# Past these sizes, a call's results would take gigabytes.
LARGEST = {"groups": 10**6}

# `least` and `most` for each effort.
SECONDS = {"high": (0.1, 0.3), "usual": (0.015, 0.15), "low": (0.015, 0.15)}


class Case(NamedTuple):
    """A job of `jobs.txt`, at one size and on one kind of data."""

    name: str
    file: str  # n x dim doubles, by columns
    n: int
    dim: int
    call: str
    kernel: str
    bandwidth: str
    h: float
    options: str
    nodes: int
    least: float
    most: float
    shares: str  # a file of n doubles in (0, 1), for weights and probabilities
    peers: str
    skipped: str
    job: str
    data: str
    sample: str


class Timing(NamedTuple):
    """NaN stands for a figure that the driver does not have."""

    case: str
    tool: str
    seconds: float
    check: float  # the middle value of the answer, on which all languages must agree
    bytes: float  # the peak heap beyond the input
    failure: str


def read_jobs() -> list[dict[str, str]]:
    lines = Path(__file__).with_name("jobs.txt").read_text().splitlines()
    header, *rows = (line.split() for line in lines if line and not line.startswith("#"))
    jobs = []
    for row in rows:
        jobs.append(job := dict(zip(header, row, strict=True)))
        if "bounded" in job["options"]:
            options = job["options"].removesuffix("bounded").removesuffix("+") or "-"
            jobs.append(job | {"job": unbounded(job["job"]), "options": options, "peers": "-"})
    return jobs


def unbounded(job: str) -> str:
    return job.replace("_bounded", "_unbounded")


def case_name(job: str, data: str, n: int) -> str:
    return f"{job}-{data}-{n}"


def split_peers(peers: str, data: str, n: int) -> tuple[str, str]:
    """The peers to run, and those to skip."""
    run: list[str] = []
    skipped: list[str] = []
    for name, *largest in (peer.split(":") for peer in peers.split(",")):
        too_slow = largest and n > float(largest[0 if data == "normal" else -1])
        (skipped if too_slow else run).append(name)
    return ",".join(run) or "-", ",".join(skipped) or "-"


def make_case(job: dict[str, str], data: str, n: int, patience: float) -> Case:
    dim = int(job["dim"])
    least, most = SECONDS[job["effort"]]
    peers, skipped = split_peers(job["peers"], data, n)
    return Case(
        name=case_name(job["job"], data, n),
        file=f"data/{job['sample']}-{data}-{n}x{dim}",
        n=n,
        dim=dim,
        call=job["call"],
        kernel=job["kernel"],
        bandwidth=job["bandwidth"],
        h=0.9 * n ** (-1 / (dim + 4)),  # Silverman's rule at unit spread
        options=job["options"],
        nodes=int(job["nodes"]),
        least=least * patience,
        most=most * patience,
        shares=f"data/shares-{n}",
        peers=peers,
        skipped=skipped,
        job=job["job"],
        data=data,
        sample=job["sample"],
    )


def sizes_of(job: dict[str, str], data: str, chosen: list[int]) -> Iterable[int]:
    if data in REAL_DATA:
        return [REAL_DATA[data]] if job["job"] in FURTHER_DATA else []
    return (n for n in chosen or SIZES if n <= LARGEST.get(job["call"], n))


def make_plan(
    jobs: list[str], sizes: list[int], data: list[str], patience: float, is_brief: bool
) -> list[Case]:
    """An empty list chooses all. Cases that share a file are together, so it is read once."""
    usual = USUAL_DATA[:1] if is_brief else USUAL_DATA
    cases = (
        make_case(job, kind, n, patience)
        for job in read_jobs()
        for kind in data or dict.fromkeys(usual + FURTHER_DATA.get(job["job"], ()))
        for n in sizes_of(job, kind, sizes)
        if data or not sizes or n in sizes
        if not jobs or job["job"] in jobs
        if data or kind == "normal" or job["effort"] != "low" or n < SIZES[-1]
    )
    return sorted(cases, key=lambda case: (case.n, case.file))


def write_plan(cases: Iterable[Case]) -> None:
    with open("plan.tsv", "w") as file:
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows([Case._fields, *cases])


def read_rows(path: str) -> Iterator[list[str]]:
    return (line.split("\t") for line in Path(path).read_text().splitlines())


def read_plan() -> list[Case]:
    _, *rows = read_rows("plan.tsv")
    types = Case.__annotations__.values()
    return [Case(*(kind(text) for kind, text in zip(types, row, strict=True))) for row in rows]


def read_timings(path: str) -> Iterator[Timing]:
    for case, tool, seconds, check, heap, failure in read_rows(path):
        yield Timing(case, tool, float(seconds), float(check), float(heap), failure)
