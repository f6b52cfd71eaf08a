// What a nurse has chosen for a study, kept through a reload. It holds ids and codes, and no name.

/** @typedef {{patient?: string, exam?: string, protocol?: string, zones: Record<string, string>}} Draft */

const PREFIX = "inbox:";

/** @param {string} study @returns {Draft} */
export const draftOf = (study) => JSON.parse(sessionStorage.getItem(PREFIX + study) ?? '{"zones": {}}');

/** @param {string} study @param {Draft} draft */
export const keepDraft = (study, draft) => sessionStorage.setItem(PREFIX + study, JSON.stringify(draft));

/** @param {string[]} studies those that still wait */
export function forgetOthers(studies) {
  for (const key of Object.keys(sessionStorage))
    if (key.startsWith(PREFIX) && !studies.includes(key.slice(PREFIX.length))) sessionStorage.removeItem(key);
}
