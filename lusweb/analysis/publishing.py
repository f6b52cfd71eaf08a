"""Making a finished run the one whose predictions are shown."""

from inference.errors import PlainError
from inference.tasks import TASKS
from inference.tasks.predicting import Predictions
from lusweb.analysis.models import Prediction
from lusweb.analysis.retakes import settle_retakes
from lusweb.analysis.triage import raise_if_abnormal
from lusweb.clips.models import AnonymisedClip, Run
from lusweb.exams.waiting import revise_exam
from lusweb.jobs.leases import LeaseLost


def publish(run: Run, predictions: Predictions, checksums: dict[str, str]) -> None:
    """Call this in a transaction, with the exam locked. If the run was given away, that is undone."""
    _keep_earlier_results(run, predictions)
    done = {"state": Run.State.DONE, "stage": "", "abstained": predictions.abstained or ""}
    if not run.move(since=Run.State.RUNNING, checksums=checksums, **done):
        raise LeaseLost
    clip = run.clip
    clip.runs.update(is_current=False)
    clip.runs.filter(pk=run.pk).update(is_current=True)
    for name, summary in predictions.summaries.items():
        task = TASKS[name]
        run.predictions.create(
            task=name,
            model=summary["model"],
            summary=summary,
            label=task.label_of(summary),
            probability=summary[task.probability_key],
        )
    settle_retakes(clip.exam)
    raise_if_abnormal(clip.exam)
    revise_exam(clip.exam)


def _keep_earlier_results(run: Run, predictions: Predictions) -> None:
    """Only those of the picture that is shown: a repair must take effect, whatever the models do."""
    shown = Prediction.objects.filter(run__clip=run.clip, run__is_current=True)
    is_same_picture = not AnonymisedClip.objects.filter(clip=run.clip, folder=run.folder).exists()
    if is_same_picture and shown.exclude(task__in=predictions.by_task).exists():
        raise PlainError("A model failed on this new reading, so the earlier results are kept.")
