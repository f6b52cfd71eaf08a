// A patient's phone is free text, which may hold several numbers and say whose each is.
import { h } from "./dom.js";

const NUMBER = /(\+?(?:\(\d+\)|\d)(?:[ ./-]?(?:\(\d+\)|\d)){3,}(?!\w))/;

/** The (0) in +44 (0)20 is not dialled. @param {string} number */
export const telAddress = (number) => `tel:${number.replace(/^(\+\d+ ?)\(0\)/, "$1").replace(/[^\d+]/g, "")}`;

/** The text, with each of its numbers as a link. @param {string} text */
export const withPhoneLinks = (text) =>
  text.split(NUMBER).map((part, index) => (index % 2 ? h("a", { href: telAddress(part) }, part) : part));
