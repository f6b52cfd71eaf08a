from django.urls import path
from django.views.generic import TemplateView

from lusweb.care.alerts.api import Alerts, TestAlert, ThisBrowser
from lusweb.web.routes import api

urlpatterns = [
    path("alerts/", TemplateView.as_view(template_name="alerts/alerts.html"), name="alerts"),
    api("alerts/", Alerts, "alerts"),
    api("alerts/browser/", ThisBrowser, "alerts-browser"),
    api("alerts/test/", TestAlert, "alerts-test"),
]
