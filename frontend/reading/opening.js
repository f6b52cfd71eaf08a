// Putting the reading room together.
import * as course from "../care/room.js";
import * as conversation from "../conversation/in-room.js";
import { sendUrgent } from "../reports/notices.js";
import { drawReportForm, startReportForm } from "../reports/report.js";
import { drawSigned } from "../reports/signed.js";
import { button, byId, embedded, redraw, reporting } from "../shared/dom.js";
import { bindKeys } from "../shared/keyboard.js";
import { defineViewerElements } from "../viewer/elements.js";
import { drawAlerts } from "./alerts.js";
import { drawAnswerForm, startAnswerForm } from "./answer-form.js";
import { keepClaimed } from "./claim.js";
import { drawContext } from "./context.js";
import { drawEarlierPicker } from "./earlier.js";
import { refresh } from "./fetching.js";
import { drawGrid, focusSelected } from "./grid.js";
import { roomKeys } from "./keys.js";
import { LargeView } from "./large-view.js";
import { enter, nextExam } from "./navigation.js";
import { drawOpinion } from "./opinion.js";
import { dropStaleMark } from "./ranges.js";
import { onChange, onReading, room, startRoom, update } from "./room.js";
import { startSaving } from "./saving.js";
import { drawSuggestions } from "./suggestions.js";

/** @param {() => unknown} showHelp */
function drawTools(showHelp) {
  const { next_exam } = room.reading;
  redraw(
    byId("tools"),
    drawEarlierPicker(),
    button(next_exam ? "Next exam" : "Worklist", nextExam),
    button("Keys", showHelp, "on-desk"),
  );
}

function keepFocusOnSelected() {
  if (!room.large && !document.activeElement?.closest("form, dialog")) focusSelected();
}

export async function openRoom() {
  defineViewerElements();
  startRoom(embedded("tables"));
  startSaving();
  keepClaimed();
  const largeView = new LargeView();
  startAnswerForm();
  startReportForm();
  redraw(byId("urgent"), button("Send an urgent finding now", sendUrgent, "plain"));
  const showHelp = bindKeys(roomKeys(largeView), {
    isReady: () => Boolean(room.reading),
    afterKey: keepFocusOnSelected,
  });

  onReading(reporting(drawContext));
  course.start();
  conversation.start(byId("conversation"));
  onChange(() => {
    document.body.classList.toggle("is-large", room.large);
    dropStaleMark();
    drawTools(showHelp);
    drawAlerts();
    drawGrid();
    largeView.draw();
    drawOpinion(largeView);
    drawAnswerForm();
    drawSuggestions(largeView);
    drawReportForm();
    drawSigned();
  });

  document.addEventListener("outlines", () => update());
  addEventListener("popstate", reporting(enter));
  // Her answers and her draft from another device come with no news of their own.
  addEventListener("focus", refresh);
  await reporting(enter)();
}
