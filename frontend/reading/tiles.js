import { fill } from "../shared/dom.js";

/** `fill`, unless these are its children already, as a clip that is put back would stutter.
 * @param {Element} parent @param {Element[]} children */
export function keepChildren(parent, children) {
  const old = [...parent.children];
  if (old.length !== children.length || children.some((child, at) => !child.isEqualNode(old[at])))
    fill(parent, children);
}
