// Numbers, times and addresses, for people to read.

const NUMBER = new Intl.NumberFormat("en");
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const DAY = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });

export const number = (value) => NUMBER.format(value);
export const compact = (value) => COMPACT.format(value);
export const percent = (share) => `${Math.round(100 * share)}%`;
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1).toWellFormed()}…` : text);

export const day = (iso) => (Number.isNaN(Date.parse(iso.slice(0, 10))) ? iso : DAY.format(new Date(iso.slice(0, 10))));
export const clock = (iso) => iso.slice(11, 19);
export const moment = (iso) => (iso.length > 10 ? `${day(iso)}, ${clock(iso)} UTC` : day(iso));

/** A message from the server, with its times as the page writes them. */
export const withMoments = (text) => text.replace(/(?<= )\d{4}-\d\d-\d\dT\d\d:\d\d:[\d.]+Z/g, moment);

/** Without its scheme, and with its escapes read, unless they hide something that could mislead. */
export function address(url) {
  const bare = url.replace(/^https?:\/\//, "");
  try {
    return /[\p{C}\p{Z}]/u.test(decodeURI(bare).replaceAll(" ", "")) ? bare : decodeURI(bare);
  } catch {
    return bare;
  }
}
