"""Answering with a file. Call these after the access check."""

from collections.abc import AsyncIterator
from typing import IO

from asgiref.sync import sync_to_async
from django.http import Http404, StreamingHttpResponse
from django.utils.http import content_disposition_header

from lusweb.storage.files import store

CHUNK_BYTES = 2**19


def serve(name: str, content_type: str, download_as: str = "") -> StreamingHttpResponse:
    try:
        size = store().size(name)
        return send(store().stream(name), size, content_type, download_as)
    except FileNotFoundError:
        raise Http404 from None


def send(file: IO[bytes], size: int, content_type: str, download_as: str) -> StreamingHttpResponse:
    async def chunks() -> AsyncIterator[bytes]:  # Django would buffer a plain iterator whole.
        with file:
            while chunk := await sync_to_async(file.read)(CHUNK_BYTES):
                yield chunk

    response = StreamingHttpResponse(chunks(), content_type=content_type)
    response["Content-Length"] = size
    if download_as:
        response["Content-Disposition"] = str(content_disposition_header(True, download_as))
    return response
