from lusweb.research.dashboard.api import Dashboard, DashboardClips
from lusweb.web.routes import api

urlpatterns = [
    api("dashboard/", Dashboard, "dashboard"),
    api("dashboard/clips/", DashboardClips, "dashboard-clips"),
]
