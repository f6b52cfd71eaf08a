from lusweb.research.exports.api import Exports, SnapshotFile
from lusweb.web.routes import SERVICE, api

urlpatterns = [
    api(f"{SERVICE}exports/", Exports, "exports"),
    api("snapshots/<uuid:snapshot_id>/file/", SnapshotFile, "snapshot-file"),
]
