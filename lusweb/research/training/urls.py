from lusweb.research.training.api import Activate, Compare, Models, Reanalyse, RollBack, Train
from lusweb.web.routes import SERVICE, api

urlpatterns = [
    api(f"{SERVICE}models/", Models, "models"),
    api(f"{SERVICE}train/", Train, "train"),
    api(f"{SERVICE}reanalyse/", Reanalyse, "reanalyse"),
    api(f"{SERVICE}roll-back/", RollBack, "roll-back"),
    api("models/<uuid:model_id>/compare/", Compare, "compare"),
    api("models/<uuid:model_id>/activate/", Activate, "activate"),
]
