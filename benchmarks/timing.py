"""What the benchmarks of the pipeline share."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from inference.runtime.devices import usable_cores
from inference.runtime.scoring import Scoring

PAPERS_TASKS = ("view", "b_lines")


def seconds(work, repeats=7, clock=time.perf_counter):
    """The median, after one call to warm up."""
    times = []
    for _ in range(repeats + 1):
        started = clock()
        work()
        times.append(clock() - started)
    return statistics.median(times[1:])


def classify(pipeline, beams):
    with ThreadPoolExecutor(min(usable_cores(), 8)) as pool:
        scoring = Scoring([pipeline.classifiers[task] for task in PAPERS_TASKS], pool)
        for beam in beams:
            scoring.add(beam)
        return [scores.probabilities for scores in scoring.results()]
