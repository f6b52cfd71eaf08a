"""The view paper's Bayesian search, over its own ranges, with Optuna."""

from dataclasses import replace

import optuna

from inference.training.examples import Examples
from inference.training.fit import fit
from inference.training.recipes import Recipe
from inference.training.train import WORK, Training


def search_recipe(training: Training, examples: Examples, trials: int, part: str) -> Recipe:
    """Each trial is checkpointed and the sampler is seeded, so a repeat of the command resumes."""

    def objective(trial: optuna.Trial) -> float:
        trial.suggest_float("learning_rate", 1e-6, 1e-3, log=True)
        trial.suggest_float("dropout", 0, 0.6)
        trial.suggest_float("l2", 1e-9, 1e-5, log=True)
        if training.recipe.hidden:
            trial.suggest_categorical("hidden", [16, 32, 64, 128])
        result = training.out / WORK / f"{part}-trial-{trial.number}.loss"
        if not result.exists():
            tried = replace(training, recipe=training.recipe.model_copy(update=trial.params))
            job = tried.job(examples, f"{part}-trials")
            name = f"trial-{trial.number + 1}"
            network = tried.network(job)
            result.write_text(repr(fit(network, tried.lesson(job, network), name)))
            (job.work / f"{name}.pt").unlink()
        return float(result.read_text())

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(
        seed=training.seed, n_startup_trials=min(trials // 3 + 1, 10)
    )
    study = optuna.create_study(sampler=sampler)
    study.optimize(objective, trials)
    return training.recipe.model_copy(update=study.best_params)
