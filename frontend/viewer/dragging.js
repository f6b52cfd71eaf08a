/** Call `act` from a press on the element until its release. @param {HTMLElement} element @param {(event: PointerEvent) => unknown} act */
export function onDrag(element, act) {
  element.onpointerdown = element.onpointermove = (event) => {
    if (event.type === "pointerdown") element.setPointerCapture(event.pointerId);
    if (element.hasPointerCapture(event.pointerId)) act(event);
  };
}
