"""A clip is served in ranges, so that it can play while it arrives."""

import pytest
from asgiref.sync import async_to_sync

from lusweb.audit.models import Event
from tests.clinic import Clinic

pytestmark = pytest.mark.physician


@async_to_sync
async def body(response):
    return b"".join([chunk async for chunk in response.streaming_content])


def test_a_range_is_checked_audited_and_uncached_as_the_whole_is(clinic):
    path = f"clips/{clinic.clip().pk}/video/"

    def get(span, who=clinic.physician, **headers):
        return who.get(f"/api/{path}", headers={"Range": f"bytes={span}", **headers})

    whole = clinic.nurse.download(path)
    size = len(whole)
    spans = {"0-0": (0, 1), "5-900": (5, 901), "9-": (9, size), "-7": (size - 7, size)}
    for span, (start, end) in (spans | {f"3-{2 * size}": (3, size)}).items():
        part = get(span)
        assert (part.status_code, body(part)) == (206, whole[start:end])
        assert part["Content-Range"] == f"bytes {start}-{end - 1}/{size}"
        assert (part["Content-Length"], part["Cache-Control"]) == (str(end - start), "no-store")
    for span in (f"{size}-", "-0"):
        assert get(span).status_code == 416
    for span in ("", "-", "9-3", "0-1,4-5", "²-", "9" * 5000 + "-"):
        assert body(get(span)) == whole
    assert get("0-9", **{"If-Range": part["ETag"]}).status_code == 206
    assert body(get("0-9", **{"If-Range": '"of an earlier picture"'})) == whole
    assert get("0-9", Clinic.make("other-").physician).status_code == 404
    assert Event.objects.filter(action="clip.viewed", actor="physician").count() == 1
