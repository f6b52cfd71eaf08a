"""Delivering an alert. The reasons for a failure are kept and shown, so they quote no address."""

import json
import smtplib
from urllib.parse import urlsplit

import requests
from django.conf import settings
from django.core.mail import EmailMessage
from django.urls import reverse
from py_vapid import Vapid
from pywebpush import WebPushException, webpush

from inference.errors import PlainError
from lusweb.accounts.models import Role, User
from lusweb.care.alerts import subscriptions
from lusweb.care.alerts.models import Alert, AlertDelivery, Subscription
from lusweb.care.alerts.push_services import is_push_service, private_key
from lusweb.care.alerts.raising import ROLES
from lusweb.care.due import due_scans
from lusweb.care.instructions import unanswered_urgent
from lusweb.jobs.leases import Progress, Unreachable, leased_task

Kind = Alert.Kind
TIMEOUT_S = 10
GONE = 404, 410
NO_LONGER_NEEDED = "no longer needed"


@leased_task(AlertDelivery, time_limit_s=120)
def deliver_alert(delivery: AlertDelivery, progress: Progress) -> None:
    alert, user = delivery.alert, delivery.user
    is_needed = _is_for(alert, user) and _still_holds(alert)
    if is_needed and delivery.subscription:
        _push(alert, delivery.subscription)
    elif is_needed:
        _mail(delivery)
    stage = "" if is_needed else NO_LONGER_NEEDED
    delivery.move(since=delivery.State.RUNNING, state=delivery.State.DONE, stage=stage, failure="")


def _is_for(alert: Alert, user: User) -> bool:
    return alert.service_id is None or user.has_role(alert.service_id, *ROLES[alert.kind])


def _still_holds(alert: Alert) -> bool:
    """After an outage, nobody is called to what has been dealt with."""
    if alert.order_id:
        return due_scans().filter(pk=alert.order_id).exists()
    if (exam := alert.exam) is None:
        return True
    if alert.kind == Kind.UNANSWERED:
        return unanswered_urgent().filter(exam=exam).exists()
    if alert.kind in (Kind.FINDING, Kind.INSTRUCTION):
        return exam.notices.filter(seen=False).exists()
    if alert.kind in (Kind.MESSAGE, Kind.REPLY):
        return exam.messages.filter(read_at=None).exists()
    if alert.kind == Kind.UNDELIVERED:
        unsent = [state for state in AlertDelivery.State if state != AlertDelivery.State.DONE]
        return exam.reports.filter(deliveries__state__in=unsent).exists()
    return exam.is_waiting


def _page(alert: Alert, user: User) -> str:
    if alert.order_id:
        return reverse("visit")
    if (exam := alert.exam) is None:
        return reverse("inbox" if alert.kind == Kind.UNFILED else "alerts")
    if alert.kind == Kind.UNDELIVERED and user.has_role(exam.service_id, Role.ADMIN):
        return f"{reverse('hospital')}?service={exam.service_id}"
    for role in ROLES[alert.kind]:
        if role == Role.NURSE and user.has_role(exam.service_id, role):
            return f"{reverse('visit')}#/exam/{exam.pk}"
        if role == Role.PHYSICIAN and user.has_role(exam.service_id, role):
            return reverse("reading", args=[exam.pk])
    return f"{reverse('service-overview')}?service={exam.service_id}"  # An admin reads no exam.


def _push(alert: Alert, subscription: Subscription) -> None:
    if not (subscriptions.has_access(subscription) and is_push_service(subscription.endpoint)):
        subscriptions.end(Subscription.objects.filter(pk=subscription.pk))
        return
    is_pressing = alert.kind in Alert.PRESSING
    notification = {
        "title": alert.get_kind_display(),
        "url": _page(alert, subscription.user),
        "tag": alert.pk.hex,  # Sent twice, as after a crash, it shows once.
        "is_pressing": is_pressing,
    }
    keys = {"p256dh": subscription.p256dh, "auth": subscription.auth}
    try:
        with requests.Session() as session:
            session.max_redirects = 0
            webpush(
                {"endpoint": subscription.endpoint, "keys": keys},
                json.dumps(notification),
                Vapid(private_key(), {"no-strict": True}),  # or a host with no dot is refused
                {"sub": f"https://{urlsplit(settings.PUBLIC_URL).hostname}"},
                headers={"Urgency": "high" if is_pressing else "normal"},
                ttl=int(AlertDelivery.TRIED_FOR.total_seconds()),
                timeout=TIMEOUT_S,
                requests_session=session,
            )
    except requests.TooManyRedirects:
        raise PlainError(
            "The push service answered with a redirect, which is not followed."
        ) from None
    except requests.RequestException:
        raise Unreachable("The push service could not be reached.") from None
    except WebPushException as error:
        status = error.response.status_code
        if status not in GONE:
            failure = Unreachable if status in (408, 429) or status >= 500 else PlainError
            raise failure(f"The push service answered {status}.") from None
        subscriptions.end(Subscription.objects.filter(pk=subscription.pk))


def _mail(delivery: AlertDelivery) -> None:
    alert, user = delivery.alert, delivery.user
    words = alert.get_kind_display()
    body = f"{words}.\nSign in to see it: {settings.PUBLIC_URL}{_page(alert, user)}\n"
    # Sent twice, as after a crash, it is the same message, which most mailboxes show once.
    headers = {"Message-ID": f"<{delivery.pk}@{urlsplit(settings.PUBLIC_URL).hostname}>"}
    try:
        EmailMessage(f"lusweb: {words}", body, to=[user.email], headers=headers).send()
    except smtplib.SMTPRecipientsRefused as error:
        is_for_good = all(code >= 500 for code, _ in error.recipients.values())
        failure = PlainError if is_for_good else Unreachable
        raise failure("The mail server refused the address.") from None
    except ValueError:
        raise PlainError("That is not an address that mail can go to.") from None
    except OSError:
        raise Unreachable("The mail server could not be reached, or did not take it.") from None
