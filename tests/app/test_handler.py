import asyncio
import threading

from django.http import HttpResponse

from lusweb.web.handler import Handler


def test_a_view_can_read_its_body_after_the_browser_has_left(transactional_db):
    handler, began, left, bodies = Handler(), threading.Event(), threading.Event(), []

    def view(request):
        began.set()
        left.wait(10)
        bodies.append(request.body)
        return HttpResponse()

    async def messages():
        yield {"type": "http.request", "body": b"typed"}
        await asyncio.to_thread(began.wait, 10)
        asyncio.get_running_loop().call_later(0.05, left.set)
        yield {"type": "http.disconnect"}

    handler.get_response = view
    scope = {"type": "http", "method": "POST", "path": "/", "headers": []}
    asyncio.run(handler(scope, messages().__anext__, lambda message: asyncio.sleep(0)))
    assert bodies == [b"typed"]
