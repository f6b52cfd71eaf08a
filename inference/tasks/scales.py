"""What the models' answers mean."""

from bisect import bisect_left

PARENCHYMAL, PLEURAL = "parenchymal", "pleural"
VIEWS = (PARENCHYMAL, PLEURAL)


COVERAGE_SCALE = "pleural-line-coverage-v1"
COVERAGE_DEFINITION = "The share of the visible pleural line from which B-lines rise."
COVERAGE_GRADES = ("No B-lines", "Up to 30%", "Over 30%, up to 50%", "Over 50%")
GRADES = len(COVERAGE_GRADES)
PRESENCE_SCALE = "b-lines-present"  # 0 is coverage 0; 1 is any of coverage 1 to 3


def coverage_grade(coverage: float) -> int:
    return bisect_left((0.0, 0.3, 0.5), coverage)


# What the lung map may call possible. It never says that there is none.
FINDING_WORDS = {"effusion": "fluid", "consolidation": "consolidation"}
