// Proposing a zone for each picked file. The nurse always sees the proposal, and confirms the sides.

const ZONE_IN_NAME = /(?<![\p{L}])(l|left|r|right)[ _.-]?0?([1-6])(?!\d)/giu;

/** @param {string} name @param {Protocol} protocol */
function zoneInName(name, protocol) {
  const codes = new Set([...name.matchAll(ZONE_IN_NAME)].map(([, side, n]) => side[0].toUpperCase() + n));
  return codes.size === 1 ? protocol.zones.find((zone) => codes.has(zone.code))?.code : undefined;
}

/**
 * A zone in the name wins. The rest take the free zones in the order in which they were recorded.
 * @param {{name: string, lastModified: number}[]} files @param {Protocol} protocol @param {string[]} taken
 * @returns {string[]} for each file, its zone, or "" if none is left
 */
export function proposeZones(files, protocol, taken) {
  const zones = files.map((file) => zoneInName(file.name, protocol) ?? "");
  const free = protocol.zones.map((zone) => zone.code).filter((code) => ![...taken, ...zones].includes(code));
  const unnamed = files.filter((_, index) => !zones[index]);
  const times = unnamed.map((file) => file.lastModified).sort((a, b) => a - b);
  // Some galleries stamp files as they copy them; no two clips are recorded within a second.
  const timesAreTrue = times.every((time, index) => !index || time - times[index - 1] >= 1000);
  unnamed.sort((a, b) =>
    timesAreTrue ? a.lastModified - b.lastModified : a.name.localeCompare(b.name, "en", { numeric: true }),
  );
  unnamed.forEach((file, index) => (zones[files.indexOf(file)] = free[index] ?? ""));
  return zones;
}
