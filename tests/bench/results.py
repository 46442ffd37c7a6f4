"""What the drivers printed, joined by case."""

import math
from pathlib import Path

from plan import LANGUAGES, OURS, Case, Timing, case_name, read_plan, read_rows, read_timings


class Results:
    def __init__(self) -> None:
        self.cases = {case.name: case for case in read_plan()}
        self.timings: dict[str, dict[str, Timing]] = {name: {} for name in self.cases}
        for path in sorted(Path("times").iterdir()):
            for timing in read_timings(str(path)):
                self.timings[timing.case][timing.tool] = timing
        self.refusals = {
            f"{limit} in {language}": float(seconds)
            for language, limit, seconds in read_rows("refusals.tsv")
        }
        # The rows that each call of calls.R is held to, its seconds, and its growth with ten times.
        self.calls = {name: [*map(float, figures)] for name, *figures in read_rows("calls.tsv")}

    def timing(self, case: Case, tool: str, job: str = "", data: str = "", n: int = 0) -> Timing:
        """A tool's figures for a case, or for the one that differs from it as given."""
        name = case_name(job or case.job, data or case.data, n or case.n)
        absent = Timing(name, tool, math.nan, math.nan, math.nan, "")
        return self.timings.get(name, {}).get(tool, absent)

    def fastest_peer(self, case: Case) -> Timing:
        timings = self.timings[case.name].values()
        peers = (each for each in timings if each.tool not in OURS and not each.failure)
        return min(peers, key=lambda peer: peer.seconds, default=self.timing(case, ""))

    def languages_agree(self, case: Case) -> bool:
        """Whether all gave the same answer, which shows that the drivers did the same job."""
        checks = [self.timing(case, language).check for language in (*LANGUAGES, "r1")]
        has_own_seeds = case.call == "simulate"
        return has_own_seeds or len({check for check in checks if not math.isnan(check)}) <= 1
