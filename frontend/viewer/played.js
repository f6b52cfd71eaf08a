const PLAYED_SHARE = 0.9;
const PLAYED_ENOUGH_S = 15;

/**
 * Fire "played", which bubbles and carries the run's id, if enough of the clip has played on screen.
 * @param {HTMLElement} element @param {Clip} clip @param {number} seconds
 */
export function notePlayed(element, { run, facts }, seconds) {
  if (seconds >= Math.min(PLAYED_SHARE * (facts?.duration_s ?? 0), PLAYED_ENOUGH_S))
    element.dispatchEvent(new CustomEvent("played", { bubbles: true, detail: run }));
}
