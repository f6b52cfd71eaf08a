"""Sockets carry ids, stages and revisions. The page fetches the rest, as whoever it is."""

import asyncio
from contextlib import suppress
from typing import Any

from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.db import Error
from django.http import Http404

from lusweb.accounts.authentication import bearer, headers_of, user_of_connection
from lusweb.analysis.live.watcher import EVERYONE, watcher
from lusweb.exams.access import get_exam
from lusweb.web.handler import with_database

RECHECK_S = 30


def _is_from_our_page(headers: dict[str, str]) -> bool:
    """A browser sends its cookies from any site's page. It cannot add a token, as a script can."""
    ours = (
        settings.PUBLIC_URL,
        f"{'https' if settings.IS_HTTPS else 'http'}://{headers.get('host')}",
    )
    return headers.get("origin") in ours or bool(bearer(headers.get("authorization", "")))


class Updates(AsyncWebsocketConsumer):
    """Changes to one exam, or with no exam in the path, to any in the user's services."""

    _guard: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        if not _is_from_our_page(headers_of(self.scope)):
            await self.close()
            return
        allowed = await with_database(self._allowed_groups)
        if not allowed:
            await self.base_send(
                {"type": "websocket.http.response.start", "status": 404, "headers": []}
            )
            await self.base_send({"type": "websocket.http.response.body", "body": b""})
            return
        self.groups = allowed  # Channels leaves these when the socket closes.
        for group in allowed:
            await self.channel_layer.group_add(group, self.channel_name)
        await self.accept()
        watcher.add_listener()
        self._guard = asyncio.create_task(self._recheck_for_ever())

    async def disconnect(self, code: int) -> None:
        if self._guard:
            self._guard.cancel()
            watcher.remove_listener()

    async def receive(self, *args: Any, **kwargs: Any) -> None:
        """Pages have nothing to say."""

    async def changed(self, event: dict[str, Any]) -> None:
        for text in event["texts"]:
            await self.send(text)

    async def recheck(self, event: dict[str, Any] | None = None) -> None:
        with suppress(Error):  # If we cannot tell, the page must connect again.
            if await with_database(self._allowed_groups) == self.groups:
                return
        with suppress(OSError):  # It has gone already.
            await self.close()

    async def _recheck_for_ever(self) -> None:
        """The watcher says when somebody's access has been ended. This catches one that runs out."""
        while True:
            await asyncio.sleep(RECHECK_S)
            await self.recheck()

    def _allowed_groups(self) -> list[str]:
        if not (user := user_of_connection(self.scope)):
            return []
        exam_id = self.scope["url_route"]["kwargs"].get("exam_id")
        try:
            ids = [get_exam(user, exam_id).pk] if exam_id else user.services()
        except Http404:
            return []
        return [EVERYONE, *map(str, ids)] if ids else []
