// The reading room's entry module.
import { openRoom } from "./opening.js";

await openRoom();
