"""A browser takes one person's alerts, until she signs out of it or somebody else signs in.

A login that merely runs out ends nothing, since the alerts are for when the app is closed.
"""

from datetime import timedelta
from typing import Any

from django.contrib.auth import user_logged_in, user_logged_out
from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse

from lusweb.accounts.models import User
from lusweb.audit.log import record_account
from lusweb.care.alerts.models import Subscription

COOKIE, COOKIE_AGE = "alerts", timedelta(days=365)
MOST_BROWSERS = 10


def of_this_browser(request: HttpRequest) -> QuerySet[Subscription]:
    pk = request.get_signed_cookie(COOKIE, None)
    return Subscription.objects.filter(pk=pk) if pk else Subscription.objects.none()


def remember(subscription: Subscription, request: HttpRequest, response: HttpResponseBase) -> None:
    options: dict[str, Any] = {"httponly": True, "samesite": "Lax", "secure": request.is_secure()}
    response.set_signed_cookie(COOKIE, str(subscription.pk), max_age=COOKIE_AGE, **options)


@transaction.atomic
def subscribe(
    user: User, request: HttpRequest, endpoint: str, keys: dict[str, str]
) -> Subscription:
    """Pages do this each time that they open, which changes nothing unless the browser has."""
    of_this_browser(request).exclude(endpoint=endpoint).delete()
    Subscription.objects.filter(endpoint=endpoint).exclude(user=user).delete()
    subscription, is_new = user.subscriptions.update_or_create(
        endpoint=endpoint, defaults={"auth_hash": user.get_session_auth_hash(), **keys}
    )
    if is_new:
        record_account(user, "alerts.subscribed")
        for oldest in user.subscriptions.order_by("-created_at")[MOST_BROWSERS:]:
            oldest.delete()
    return subscription


def end(subscriptions: QuerySet[Subscription]) -> None:
    for subscription in subscriptions:
        record_account(subscription.user, "alerts.ended")
        subscription.delete()


def has_access(subscription: Subscription) -> bool:
    user = subscription.user
    return bool(user.roles) and subscription.auth_hash == user.get_session_auth_hash()


@receiver(user_logged_in)
def _signed_in(request: HttpRequest, user: User, **kwargs: Any) -> None:
    end(of_this_browser(request).exclude(user=user))


@receiver(user_logged_out)
def _signed_out(request: HttpRequest, **kwargs: Any) -> None:
    if request.path == reverse("account_logout"):
        end(of_this_browser(request))
