"""A courier process, which the sweeper starts. Each import below registers a kind of work."""

import lusweb.care.alerts.worker
import lusweb.hospital.worker  # noqa: F401
from lusweb.jobs.couriers import work_until_idle

__all__ = ["work_until_idle"]
