from lusweb.core.routes import SERVICE, api
from lusweb.datasets.imports.api import ConfirmImport, Imports, PreviewAgain

urlpatterns = [
    api(f"{SERVICE}imports/", Imports, "imports"),
    api("jobs/<uuid:job_id>/preview/", PreviewAgain, "preview-again"),
    api("jobs/<uuid:job_id>/confirm/", ConfirmImport, "confirm-import"),
]
