// A due day is a date on the service's calendar, so it is shown and counted with no time zone.
const DAY_MS = 86_400_000;

/** @param {string} date such as 2027-01-06 */
export const dayText = (date) =>
  new Date(date)
    .toLocaleDateString("en-GB", { weekday: "short", day: "numeric", month: "short", timeZone: "UTC" })
    .replace(",", "");

/** @param {string} date @param {string} today */
export function fromToday(date, today) {
  const days = Math.round((Date.parse(date) - Date.parse(today)) / DAY_MS);
  if (Math.abs(days) < 2) return ["yesterday", "today", "tomorrow"][days + 1];
  return days > 0 ? `in ${days} days` : `${-days} days ago`;
}

/** A format is slow to make, and a long course has thousands of dates. @type {Map<string | undefined, Intl.DateTimeFormat>} */
const dayFormats = new Map();

/** The day of a scan, with its year once that could be in doubt. @param {string} moment */
export function scanDay(moment) {
  const year = Date.now() - Date.parse(moment) < 300 * DAY_MS ? undefined : "numeric";
  const format =
    dayFormats.get(year) ?? new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", year });
  dayFormats.set(year, format);
  return format.format(new Date(moment));
}

/** @param {string} moment */
export const scanTime = (moment) =>
  new Date(moment).toLocaleTimeString("en-GB", { hour: "2-digit", minute: "2-digit" });
