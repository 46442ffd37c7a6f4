"""Times the jobs of jobs.txt in each language and with the peers. Run it by `make bench`."""

import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from time import perf_counter

import samples
from plan import DATA, LANGUAGES, SIZES, make_plan, read_jobs, write_plan
from report import report
from results import Results

HERE = Path(__file__).resolve().parent


def size(text: str) -> int:
    return int(float(text))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", type=Path, help="cargo's target folder")
    parser.add_argument("--jobs", nargs="*", choices=[*(j["job"] for j in read_jobs()), "calls"])
    parser.add_argument("--sizes", nargs="*", type=size, choices=SIZES)
    parser.add_argument("--data", nargs="*", choices=DATA)
    parser.add_argument("--languages", nargs="*", choices=[*LANGUAGES, "python", "sum"])
    parser.add_argument("--brief", action="store_true", help="only the data that targets name")
    parser.add_argument("--patience", type=float, default=1, help="a factor on the time for a case")
    return parser.parse_args()


def run(command: Sequence[str | Path], output: str) -> None:
    start = perf_counter()
    with open(output, "w") as file:
        subprocess.run(command, stdout=file, check=True)
    print(f"{output}: {perf_counter() - start:.0f} s", file=sys.stderr)


def main() -> None:
    chosen = parse_arguments()
    target = chosen.target.resolve()
    drivers: dict[str, Sequence[str | Path]] = {
        "rust": [target / "release/examples/bench"],
        "sum": [target / "release/examples/bench", "sum"],
        "c": [target / "c/bench"],
        "cpp": [target / "c/bench-cpp"],
        "r": ["Rscript", HERE / "driver.R", HERE / "peers.R"],
        "julia": [os.environ["JULIA"], "--startup-file=no", HERE / "driver.jl"],
        "python": [sys.executable, HERE / "peers.py"],
    }
    languages = chosen.languages or list(drivers)

    folder = target / "bench"
    for stale in ("times", "curves"):
        shutil.rmtree(folder / stale, ignore_errors=True)
    for needed in ("times", "curves", "data"):
        (folder / needed).mkdir(parents=True, exist_ok=True)
    os.chdir(folder)

    cases = make_plan(chosen.jobs, chosen.sizes, chosen.data, chosen.patience, chosen.brief)
    write_plan(cases)
    for case in cases:
        samples.write_missing(case)
    for language in languages:
        run(drivers[language], f"times/{language}.tsv")
    refusing = [] if chosen.jobs else [name for name in ("c", "r", "julia") if name in languages]
    run([HERE.parent / "limits/refuse.sh", target / "c/refuse", *refusing], "refusals.tsv")
    is_whole = not (chosen.jobs or chosen.sizes or chosen.data) and "r" in languages
    has_calls = is_whole or "calls" in (chosen.jobs or ())
    run(["Rscript", HERE / "calls.R"] if has_calls else ["true"], "calls.tsv")

    text = report(Results())
    Path("report.md").write_text(text)
    print(f"{text}\nThis report is in {folder / 'report.md'}")


if __name__ == "__main__":
    main()
