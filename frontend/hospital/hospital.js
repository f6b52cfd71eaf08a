import { byId, fill } from "../shared/dom.js";
import { fhirCard } from "./fhir.js";
import { pacsCard } from "./pacs.js";
import { scannersCard } from "./scanners.js";

fill(byId("links"), pacsCard(), fhirCard(), scannersCard());
