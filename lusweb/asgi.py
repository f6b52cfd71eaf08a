"""The web process: static files, pages, the API and sockets. It loads no model."""

import os

from channels.routing import ProtocolTypeRouter, URLRouter
from django.conf import settings
from django.core.asgi import get_asgi_application
from servestatic import ServeStaticASGI

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "lusweb.settings")
django_application = get_asgi_application()

from channels.auth import AuthMiddlewareStack  # noqa: E402
from channels.security.websocket import AllowedHostsOriginValidator  # noqa: E402

from lusweb.core.body_limit import BodyLimit  # noqa: E402
from lusweb.urls import socket_patterns  # noqa: E402

application = ProtocolTypeRouter(
    {
        "http": ServeStaticASGI(
            BodyLimit(django_application), settings.STATIC_ROOT, settings.STATIC_URL, max_age=0
        ),
        "websocket": AllowedHostsOriginValidator(AuthMiddlewareStack(URLRouter(socket_patterns))),
    }
)
