"""Small acts that the reading room's tests share."""

import json

from playwright.sync_api import expect

PRETEND = """(byZone) => {
  const real = window.fetch;
  window.fetch = async (path, options) => {
    const response = await real(path, options);
    if (response.ok && String(path).endsWith("/outlines/")) {
      const { frames } = await response.json();
      for (const frame of frames) frame.pleural_line = [[[250, 200], [390, 200]]];
      return Response.json({ frames });
    }
    if (!response.ok || !String(path).endsWith("/reading/")) return response;
    const state = await response.json();
    for (const { zone, prediction, facts } of state.clips.filter((clip) => clip.prediction)) {
      const said = { unsure: false, effusion: false, consolidation: false, ...byZone[zone] };
      Object.assign(prediction, { view: "parenchymal", grade: 2, b_line_count: 4, b_lines_unsure: said.unsure });
      for (const [name, finding] of Object.entries(prediction.detail.lung_map.findings))
        finding.present = prediction[`${name}_present`] = said[name];
      facts.mm_per_px = null;
    }
    return Response.json(state);
  };
}"""


def pretend(page, **by_zone):
    """From its next load, the page is told of a sure grade 2 with 4 B-lines, a pleural line, and these by zone.

    A test of Agree then rests on no model's weights.
    """
    page.add_init_script(f"({PRETEND})({json.dumps(by_zone)})")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def reading(team, exam, who="physician"):
    return team.client(who).call("get", f"exams/{exam}/reading/")


def answers(team, exam, who="physician"):
    return reading(team, exam, who)["answers"]


def add_clip(team, exam, zone, content, **fields):
    """Send one more clip, and wait for its analysis."""
    nurse = team.client("nurse")
    count = len(nurse.call("get", f"exams/{exam}/")["clips"])
    form = {"zone": zone, **fields}
    nurse.call("post", f"exams/{exam}/clips/", data=form, files={"file": content})
    nurse.analysed(exam, count + 1)


def open_exam(team, exam, who="physician", **options):
    page = team.page(who, f"/exams/{exam}/", **options)
    expect(page.locator("#opinion > *").first).to_be_visible()
    return page


def tile(page, zone):
    return page.locator(f"[data-zone={zone}] .tile")
