"""A ceiling on each user's requests, far above what any page or upload needs."""

from django.core.cache import caches
from rest_framework.throttling import UserRateThrottle


class PerUser(UserRateThrottle):
    cache = caches["process"]
    rate = "3000/min"
