from collections import Counter
from dataclasses import dataclass, field
from typing import Any

MOST_LISTED = 200
# What the importer states. Only the first two let patients into exports.
CONSENT_BASES = {
    "consent": "Each patient has consented to research",
    "approval": "A licence or an ethics approval allows research",
    "none": "No research use",
}


@dataclass
class Outcome:
    counts: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)

    def refuse(self, problem: str) -> None:
        self.counts["left out"] += 1
        if len(self.problems) < MOST_LISTED:
            self.problems.append(problem)

    def as_json(self) -> dict[str, Any]:
        return {"counts": dict(self.counts), "problems": self.problems}
