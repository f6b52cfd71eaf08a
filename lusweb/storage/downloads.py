"""Answering with a file. Call these after the access check."""

import hashlib
import re
from collections.abc import AsyncIterator
from typing import IO

from asgiref.sync import sync_to_async
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

from lusweb.storage.files import store

CHUNK_BYTES = 2**19


def serve(name: str, content_type: str, download_as: str = "") -> StreamingHttpResponse:
    try:
        size = store().size(name)
        return send(store().stream(name), size, content_type, download_as)
    except FileNotFoundError:
        raise Http404 from None


def serve_range(request: HttpRequest, name: str, content_type: str) -> HttpResponseBase:
    """The one range that is asked for, or else all (RFC 9110, 14). A name's content never changes."""
    version = f'"{hashlib.sha256(name.encode()).hexdigest()[:16]}"'
    is_same_file = request.headers.get("If-Range", version) == version
    try:
        size = store().size(name)
        span = _span(request.headers.get("Range", ""), size) if is_same_file else None
        if span is not None and not span:
            return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
        response = send(store().stream(name, span), len(span) if span else size, content_type, "")
    except FileNotFoundError:
        raise Http404 from None
    if span:
        response.status_code = 206
        response["Content-Range"] = f"bytes {span.start}-{span[-1]}/{size}"
    response["ETag"], response["Accept-Ranges"] = version, "bytes"
    return response


def _span(header: str, size: int) -> range | None:
    """It is empty if it lies outside the file, and None if the header is to be ignored."""
    asked = re.fullmatch(r"bytes=([0-9]{0,18})-([0-9]{0,18})", header)
    first, last = asked.groups() if asked else ("", "")
    if not first:
        return range(max(size - int(last), 0), size) if last else None
    if last and int(last) < int(first):
        return None
    return range(int(first), min(int(last or size) + 1, size))


def send(file: IO[bytes], size: int, content_type: str, download_as: str) -> StreamingHttpResponse:
    async def chunks() -> AsyncIterator[bytes]:  # Django would buffer a plain iterator whole.
        with file:
            left = size
            while left and (chunk := await sync_to_async(file.read)(min(left, CHUNK_BYTES))):
                left -= len(chunk)
                yield chunk

    response = StreamingHttpResponse(chunks(), content_type=content_type)
    response["Content-Length"] = size
    if download_as:
        response["Content-Disposition"] = str(content_disposition_header(True, download_as))
    return response
