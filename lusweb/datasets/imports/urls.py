from lusweb.core.routes import SERVICE, api
from lusweb.datasets.imports.api import ConfirmImport, Imports

urlpatterns = [
    api(f"{SERVICE}imports/", Imports, "imports"),
    api("jobs/<uuid:job_id>/confirm/", ConfirmImport, "confirm-import"),
]
