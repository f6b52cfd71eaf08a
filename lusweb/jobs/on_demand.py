"""`lusweb serve` runs the job worker only while there are jobs, since most days have none.

It starts that worker when a message waits in the broker's folder, and the worker leaves once it
has been idle for a while. A message that is lost as it leaves is sent again, like any other.
"""

import os
from pathlib import Path

VARIABLE = "LUSWEB_JOBS_ON_DEMAND"  # by which it tells its processes


def is_on_demand() -> bool:
    return VARIABLE in os.environ


def is_wanted(data: Path) -> bool:
    return any(data.glob("queue/jobs/*.msg"))
