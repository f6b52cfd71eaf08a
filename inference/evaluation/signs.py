"""How well a lung map tells, clip by clip, whether each sign is there."""

import json
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from inference.errors import BadTrainingData
from inference.evaluation.evaluate import WORST, Scored
from inference.evaluation.metrics import Outcomes
from inference.evaluation.report import charts, measures_table, write_page
from inference.labelled.target import labelled_signs
from inference.runtime.card import Card
from inference.runtime.signs import SignVerdict, decide_sign

ANSWERS = ("No", "Yes")


def sign_verdict(card: Card, sign: str, scored: Scored) -> SignVerdict:
    probabilities = scored.scores.probabilities
    return decide_sign(
        card, sign, probabilities, scored.times_s, scored.duration_s, scored.shows_beam
    )


def labelled_for(sign: str, scored: list[Scored]) -> list[tuple[Scored, bool]]:
    """The clips whose label says yes or no to that sign, each with its answer."""
    truths = ((each, labelled_signs(each.clip.label)[sign]) for each in scored if each.clip.label)
    return [(each, answer) for each, answer in truths if answer is not None]


def sign_outcomes(card: Card, sign: str, scored: list[Scored]) -> Outcomes | None:
    """An unsure answer counts as not flagged."""
    if not (labelled := labelled_for(sign, scored)):
        return None
    verdicts = [sign_verdict(card, sign, each) for each, _ in labelled]
    truth = np.array([answer for _, answer in labelled])
    return Outcomes(
        allowed=np.column_stack([~truth, truth]),
        predicted=np.array([int(bool(verdict.present)) for verdict in verdicts]),
        probability=np.array([verdict.probability for verdict in verdicts]),
        patient=np.array([each.clip.patient for each, _ in labelled]),
    )


def write_sign_evaluation(
    card: Card, scored: list[Scored], method: str, folder: Path
) -> dict[str, Any]:
    outcomes = {sign: sign_outcomes(card, sign, scored) for sign in card.labels}
    signs = {sign: each.summary() for sign, each in outcomes.items() if each}
    if not signs:
        raise BadTrainingData(
            "No clip has a label for the whole of it, so nothing can be measured."
        )
    mistakes = _worst_mistakes(card, scored)
    result = {"model": card.name, "task": card.task, "scale": card.scale, "method": method}
    named = {sign.replace("_", " "): summary for sign, summary in signs.items()}
    counts = ", ".join(f"{summary['count']:,} for {name}" for name, summary in named.items())
    body = [
        f"<h1>{escape(card.name)}</h1><p>{escape(method)}</p>",
        f"<p>Labelled clips: {counts}. Intervals are 95%, from resampling patients. "
        "An unsure answer counts as a no. The outlines are not measured here.</p>",
        measures_table(named, ANSWERS),
        f"<div class='tiles charts'>{''.join(charts(named, ANSWERS))}</div>",
        "<h2>Worst mistakes</h2><p>Look at these first for wrong labels.</p><ul>",
        *(
            f"<li>{escape(each['clip'])}: labelled {each['label'].lower()} for "
            f"{each['sign'].replace('_', ' ')}; the model gave {each['probability']:.2f}, "
            f"at frame {each['key_frame'] + 1}."
            for each in mistakes
        ),
        "</ul>",
    ]
    whole = result | {"signs": signs, "worst_mistakes": mistakes}
    write_page(folder, body)
    (folder / "evaluation.json").write_text(json.dumps(whole, indent=1), encoding="utf-8")
    return whole


def _worst_mistakes(card: Card, scored: list[Scored]) -> list[dict[str, Any]]:
    mistakes: list[dict[str, Any]] = [
        {
            "clip": each.clip.name,
            "sign": sign,
            "label": ANSWERS[answer],
            "probability": round(verdict.probability, 4),
            "key_frame": verdict.key_frame,
        }
        for sign in card.labels
        for each, answer in labelled_for(sign, scored)
        if bool((verdict := sign_verdict(card, sign, each)).present) != answer
    ]
    return sorted(mistakes, key=lambda each: -abs(each["probability"] - 0.5))[:WORST]
