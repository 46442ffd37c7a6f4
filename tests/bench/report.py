"""The results as Markdown."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator

import direct
from plan import DATA, LANGUAGES, REAL_DATA, Case, read_jobs
from results import Results
from targets import Figure, figures

LEGEND = """\
Each time is the best of a call. The ratio is the fastest peer's time over ours through R. An error
is the greatest difference from the direct sum at the tool's own bandwidth, over the peak, on 8 to
64 of the tool's nodes and its highest one. It does not count what a coarse grid misses between
its nodes, and is left out where the tools estimate different things.
The heap is Rust's peak beyond the input. Our calls use as many threads as they like, but for the
column "R, 1 thread". Every call allocates its own answer."""


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    names = list(header)
    return "\n".join(f"| {' | '.join(row)} |" for row in [names, ["---"] * len(names), *rows])


def brief(value: float) -> str:
    return "" if math.isnan(value) else f"{float(f'{value:.3g}'):g}"


def with_unit(value: float, units: dict[str, float]) -> str:
    """In the largest of the ascending units that it reaches."""
    name = max(units, key=lambda name: units[name] * (value >= units[name]))
    return brief(value) and f"{brief(value / units[name])} {name}"


def duration(seconds: float) -> str:
    return with_unit(seconds, {"µs": 1e-6, "ms": 1e-3, "s": 1})


def target_row(target: str, group: list[Figure]) -> list[str]:
    is_floor = group[0].least > 0
    group = sorted(group, key=lambda figure: figure.value, reverse=not is_floor)
    missed = [f"{figure.where} ({brief(figure.value)})" for figure in group if not figure.is_met()]
    return [
        target,
        f">= {group[0].least}" if is_floor else f"<= {group[0].most}",
        " to ".join(dict.fromkeys(brief(figure.value) for figure in (group[0], group[-1]))),
        f"**missed** in {len(missed)} of {len(group)}: {', '.join(missed)}" if missed else "met",
    ]


def target_table(results: Results) -> str:
    groups: dict[str, list[Figure]] = defaultdict(list)
    for figure in figures(results):
        groups[figure.target].append(figure)
    rows = (target_row(*group) for group in groups.items())
    return table(["Target", "Limit", "Worst to best", "Verdict"], rows)


def remarks(results: Results, case: Case) -> Iterator[str]:
    if case.skipped != "-":
        yield f"skipped as slow: {case.skipped}"
    failed: dict[str, list[str]] = defaultdict(list)
    for timing in results.timings[case.name].values():
        if timing.failure:
            failed[timing.failure].append(timing.tool)
    for failure, tools in failed.items():
        yield f"{', '.join(tools)} failed: {failure}"
    if not results.languages_agree(case):
        yield "**the languages' answers differ**"


def case_row(results: Results, case: Case) -> list[str]:
    peer = results.fastest_peer(case)
    errors = (direct.error(case, tool) for tool in ("r", peer.tool))
    return [
        str(case.n) if case.data in REAL_DATA else f"1e{round(math.log10(case.n))}",
        case.data,
        *(duration(results.timing(case, tool).seconds) for tool in (*LANGUAGES, "r1")),
        f"{peer.tool} {duration(peer.seconds)}",
        brief(peer.seconds / results.timing(case, "r").seconds),
        *("" if error is None else f"{error:.1e}" for error in errors),
        with_unit(results.timing(case, "rust").bytes, {"kB": 1e3, "MB": 1e6}),
        "; ".join(remarks(results, case)),
    ]


def job_tables(results: Results) -> Iterator[str]:
    header = ["n", "Data", "Rust", "C", "C++", "R", "Julia", "R, 1 thread", "Fastest peer", "Ratio"]
    header += ["Our error", "Its error", "Heap", "Remarks"]
    # In the plan's order, so that each file is sorted once.
    rows = {case: case_row(results, case) for case in results.cases.values()}
    in_order = sorted(rows, key=lambda case: (case.n, DATA.index(case.data)))
    for job in read_jobs():
        if chosen := [rows[case] for case in in_order if case.job == job["job"]]:
            yield f"## {job['job']}\n\n{table(header, chosen)}"


def call_table(results: Results) -> Iterator[str]:
    header = ["Call", "n", "R", "Factor for ten times the data"]
    rows = [
        [name, f"{n:.0f}", duration(seconds), brief(growth)]
        for name, (n, seconds, growth) in results.calls.items()
    ]
    if rows:
        yield f"## calls\n\n{table(header, rows)}"


def report(results: Results) -> str:
    parts = ["# Benchmark", LEGEND, *job_tables(results), *call_table(results)]
    parts += ["## Targets", target_table(results)]
    return "\n\n".join(parts) + "\n"
