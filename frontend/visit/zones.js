// Proposing a zone for each picked file. The nurse always sees the proposal, and confirms the sides.

const ZONE_IN_NAME = /(?<![\p{L}])(l|left|r|right)[ _.-]?0?([1-6])(?!\d)/giu;
const DAY_MS = 24 * 3600 * 1000;

/** @param {string} name */
function zoneInName(name) {
  const codes = new Set([...name.matchAll(ZONE_IN_NAME)].map(([, side, n]) => side[0].toUpperCase() + n));
  return codes.size === 1 ? [...codes][0] : undefined;
}

/**
 * Files in the order of recording: by their times if those can be trusted, and otherwise by name.
 * @template {{name: string, lastModified: number}} Picked
 * @param {Picked[]} files @param {number} pickerOpenedAt
 */
export function inRecordedOrder(files, pickerOpenedAt) {
  const unnamed = files.filter((file) => !zoneInName(file.name));
  const times = unnamed.map((file) => file.lastModified).sort((a, b) => a - b);
  // Galleries may stamp files as they copy them: an iPhone's does, while its picker is open.
  const wasJustCopied = times.some((time) => time > pickerOpenedAt - 1000 && time < pickerOpenedAt + DAY_MS);
  const wasCopiedAtOnce = times.some((time, index) => index > 0 && time - times[index - 1] < 1000);
  const byName = wasJustCopied || wasCopiedAtOnce;
  const sorted = [...files].sort((a, b) =>
    byName ? a.name.localeCompare(b.name, "en", { numeric: true }) : a.lastModified - b.lastModified,
  );
  return { files: sorted, isGuessed: byName && unnamed.length > 1 };
}

/**
 * A zone in the name wins, and one that the protocol lacks gives none. The rest take the free zones in turn.
 * @param {{name: string}[]} files in the order of recording
 * @param {Protocol} protocol @param {string[]} taken
 * @returns {string[]} for each file, its zone, or ""
 */
export function proposeZones(files, protocol, taken) {
  const codes = protocol.zones.map((zone) => zone.code);
  const named = files.map((file) => zoneInName(file.name));
  const free = codes.filter((code) => !taken.includes(code) && !named.includes(code));
  return named.map((code) => (!code ? (free.shift() ?? "") : codes.includes(code) ? code : ""));
}

/**
 * As if she had chosen this protocol first. What she placed herself keeps its place on the chest,
 * which the new protocol may know by another code, or not at all.
 * @param {OutboxEntry} entry @param {Protocol} before @param {Protocol} after
 */
export function changeProtocol(entry, before, after) {
  /** @param {string} code */
  const carried = (code) =>
    after.zones.find((zone) => zone.name === before.zones.find((old) => old.code === code)?.name)?.code ?? "";
  entry.protocol = after.code;
  entry.notScanned = rezoned(entry.notScanned, carried);
  const proposed = entry.clips.filter((clip) => clip.isProposed || clip.zone === zoneInName(clip.name));
  const placed = entry.clips.filter((clip) => !proposed.includes(clip));
  for (const clip of placed) clip.zone = carried(clip.zone);
  const zones = proposeZones(proposed, after, [
    ...placed.map((clip) => clip.zone),
    ...Object.keys(entry.notScanned),
  ]);
  for (const [index, clip] of proposed.entries()) {
    Object.assign(clip, { zone: zones[index], isProposed: true });
    delete entry.notScanned[clip.zone];
  }
}

/** @param {string} code */
export const mirrored = (code) => code && (code[0] === "L" ? "R" : "L") + code.slice(1);

/** @param {Record<string, string>} skipped why, by zone @param {(code: string) => string} newCode */
export const rezoned = (skipped, newCode) =>
  Object.fromEntries(
    Object.entries(skipped)
      .map(([code, why]) => [newCode(code), why])
      .filter(([code]) => code),
  );
