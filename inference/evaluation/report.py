"""An evaluation as JSON, and as one HTML page that needs no network."""

import base64
import itertools
import json
from html import escape
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from inference.evaluation.evaluate import Scored, evaluation, worst_mistakes
from inference.media.heatmap import with_heatmap
from inference.runtime.card import Card

NAMES = {"auc": "AUC", "ppv": "PPV", "npv": "NPV", "weighted_kappa": "Quadratic kappa"}
STYLE = """
body { font: 16px/1.45 system-ui, sans-serif; color: #14232c; max-width: 72rem; margin: 2rem auto;
  padding: 0 1rem; }
td, th { padding: 0.3rem 1rem 0.3rem 0; text-align: left; border-bottom: 1px solid #d3dce2; }
table { border-collapse: collapse; }
.tiles { display: grid; gap: 1rem;
  grid-template-columns: repeat(auto-fill, minmax(min(var(--least, 20rem), 100%), 1fr)); }
.charts { --least: 28rem; }
figure { margin: 0; overflow-wrap: anywhere; }
img { width: 100%; }
"""


def write_evaluation(card: Card, scored: list[Scored], method: str, folder: Path) -> dict[str, Any]:
    result = evaluation(card, scored, method)
    levels = {level: result[level] for level in ("clips", "frames") if result[level]}
    counts = ", ".join(f"{part['count']:,} {level}" for level, part in levels.items())
    body = [
        f"<h1>{escape(card.name)}</h1><p>{escape(method)}</p>",
        f"<p>{counts}, of {result['frames']['patients']} patients, on the scale {escape(card.scale)}. "
        "Intervals are 95%, from resampling patients. Positive means any label but "
        f"“{escape(card.labels[0])}”. A frame with no label of its own takes its clip’s.</p>",
        measures_table(levels, card.labels),
        _cochran(result["cochran"]),
        f"<div class='tiles charts'>{''.join(charts(levels, card.labels))}</div>",
        "<h2>Worst mistakes</h2><p>Look at these first for wrong labels. The pictures have not been "
        "checked for text, so keep this page as private as the clips.</p><div class=tiles>",
        *map(_mistake, worst_mistakes(scored), result["worst_mistakes"]),
        "</div>",
    ]
    write_page(folder, body)
    (folder / "evaluation.json").write_text(json.dumps(result, indent=1), encoding="utf-8")
    return result


def write_page(folder: Path, body: list[str]) -> None:
    head = '<meta charset=utf-8><meta name=viewport content="width=device-width">'
    head += f"<title>Evaluation</title><style>{STYLE}</style><script>{get_plotlyjs()}</script>"
    folder.mkdir(parents=True, exist_ok=True)
    page = f"<!doctype html><html lang=en>{head}<body>{''.join(body)}"
    (folder / "evaluation.html").write_text(page, encoding="utf-8")


def in_words(figure: dict[str, Any] | None) -> str:
    if figure is None:
        return "cannot be told"
    interval = " ({:.3f} to {:.3f})".format(*figure["interval"]) if figure["interval"] else ""
    return f"{figure['value']:.3f}{interval}"


def measures_table(levels: dict[str, Any], labels: tuple[str, ...]) -> str:
    names = NAMES | {f"f1_label_{at}": f"F1: {label}" for at, label in enumerate(labels)}
    rows = [["Measure", *map(str.capitalize, levels)]]
    for key in next(iter(levels.values()))["measures"]:
        name = names.get(key, key.replace("_", " ").capitalize())
        rows.append([name, *(in_words(part["measures"][key]) for part in levels.values())])
    lines = (
        "".join(f"<{'td' if at else 'th'}>{escape(c)}" for c in row) for at, row in enumerate(rows)
    )
    return f"<table><tr>{'<tr>'.join(lines)}</table>"


def _cochran(facts: dict[str, Any] | None) -> str:
    if facts is None:
        return ""
    return (
        f"<p>By Cochran’s formula, clip accuracy is known to ±{facts['margin']:.3f}, and "
        f"±{facts['wanted_margin']} would take {facts['clips_needed']:,} clips. That formula treats "
        "clips as independent, so trust the intervals above first.</p>"
    )


def charts(levels: dict[str, Any], labels: tuple[str, ...]) -> list[str]:
    def chart(title: str, x: str, y: str, traces: list[Any], **layout: Any) -> str:
        figure = go.Figure(traces, {"title": title, "xaxis_title": x, "yaxis_title": y, **layout})
        figure.update_layout(
            template="plotly_white", height=400, margin={"l": 50, "r": 10, "t": 50}
        )
        return figure.to_html(
            full_html=False, include_plotlyjs=False, config={"displaylogo": False}
        )

    diagonal = go.Scatter(x=[0, 1], y=[0, 1], mode="lines", line_dash="dot", showlegend=False)
    rocs = [
        go.Scatter(x=p["roc"]["fpr"], y=p["roc"]["tpr"], name=n, mode="lines")
        for n, p in levels.items()
    ]
    bins = {level: part["calibration"] for level, part in levels.items()}
    curves = [
        go.Scatter(x=b["predicted"], y=b["observed"], text=b["count"], name=n)
        for n, b in bins.items()
    ]
    drawn = [
        chart("ROC", "1 − specificity", "Sensitivity", [*rocs, diagonal]),
        chart("Calibration", "Predicted", "Observed", [*curves, diagonal]),
    ]
    for level, part in levels.items():
        is_graded = len(labels) > 2 and np.any(part["confusion"])
        names = (
            list(map(escape, labels)) if is_graded or len(labels) == 2 else ["Negative", "Positive"]
        )
        counts = part["confusion" if is_graded else "binary_confusion"]
        cells = go.Heatmap(
            z=counts, x=names, y=names, texttemplate="%{z}", colorscale="Blues", showscale=False
        )
        axes = {"xaxis_type": "category", "yaxis_type": "category", "yaxis_autorange": "reversed"}
        drawn.append(chart(f"Confusion: {level}", "Model", "Label", [cells], **axes))
    return drawn


def _mistake(scored: Scored, facts: dict[str, Any]) -> str:
    with scored.clip.open() as beams:
        beam = next(itertools.islice(beams.frames, facts["key_frame"], None)).pixels
    beam = cv2.resize(beam, (256, 256 * len(beam) // beam.shape[1]), interpolation=cv2.INTER_AREA)
    beam = beam if beam.ndim == 3 else cv2.cvtColor(beam, cv2.COLOR_GRAY2RGB)
    pair = np.hstack([beam, with_heatmap(beam, scored.scores.heatmaps[facts["key_frame"]], 1)])
    picture = base64.b64encode(cv2.imencode(".jpg", pair[..., ::-1])[1].tobytes()).decode()
    caption = (
        f"{facts['clip']}: labelled {facts['label']}; the model answered {facts['called']}, "
        f"with P(positive) {facts['probability']:.2f}"
    )
    return (
        f"<figure><img alt='The key frame and its heatmap' src='data:image/jpeg;base64,{picture}'>"
        f"<figcaption>{escape(caption)}</figcaption></figure>"
    )
