from lusweb.research.imports.api import ConfirmImport, Imports, PreviewAgain
from lusweb.web.routes import SERVICE, api

urlpatterns = [
    api(f"{SERVICE}imports/", Imports, "imports"),
    api("jobs/<uuid:job_id>/preview/", PreviewAgain, "preview-again"),
    api("jobs/<uuid:job_id>/confirm/", ConfirmImport, "confirm-import"),
]
