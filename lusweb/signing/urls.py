from lusweb.signing.api import Addenda, AddendumSeen, Sign
from lusweb.web.routes import EXAM, REPORT, api

urlpatterns = [
    api(f"{EXAM}sign/", Sign, "sign"),
    api(f"{REPORT}addenda/", Addenda, "addenda"),
    api("addenda/<uuid:addendum_id>/seen/", AddendumSeen, "addendum-seen"),
]
