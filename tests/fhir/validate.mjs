// Reads a list of bundles on standard input, and prints the list of each one's errors.
// R4 binds an Observation to a vital-sign profile by what it measures, whatever it says of itself.
import { readFileSync } from "node:fs";
import { indexStructureDefinitionBundle, validateResource } from "@medplum/core";
import { readJson } from "@medplum/definitions";

const PROFILE_OF = {
  "9279-1": "resprate",
  "8867-4": "heartrate",
  "2708-6": "oxygensat",
  "59408-5": "oxygensat",
  "8310-5": "bodytemp",
  "29463-7": "bodyweight",
  "85354-9": "bp",
  "8480-6": "bp",
};

indexStructureDefinitionBundle(readJson("fhir/r4/profiles-types.json"));
indexStructureDefinitionBundle(readJson("fhir/r4/profiles-resources.json"));
const profiles = readJson("fhir/r4/profiles-others.json").entry.map((entry) => entry.resource);

// Medplum cannot follow a discriminator into a nested slice, so it finds neither component in any blood
// pressure. This says the same as a pattern, with the codes that the profile itself fixes.
function restateComponents({ snapshot }) {
  const element = (id) => snapshot.element.find((each) => each.id === `Observation.component${id}`);
  element("").slicing.discriminator = [{ type: "pattern", path: "code" }];
  for (const [slice, coding] of [
    ["SystolicBP", "SBPCode"],
    ["DiastolicBP", "DBPCode"],
  ]) {
    const system = element(`:${slice}.code.coding:${coding}.system`).fixedUri;
    const code = element(`:${slice}.code.coding:${coding}.code`).fixedCode;
    element(`:${slice}.code`).patternCodeableConcept = { coding: [{ system, code }] };
    snapshot.element = snapshot.element.filter(({ id }) => !id.includes(`:${slice}.code.`));
  }
}
restateComponents(profiles.find((each) => each.id === "bp"));

function errorsOf(resource, id) {
  let issues;
  try {
    issues = validateResource(resource, { profile: id && profiles.find((each) => each.id === id) });
  } catch (error) {
    if (!error.outcome) throw error;
    issues = error.outcome.issue;
  }
  return issues
    .filter((issue) => issue.severity === "error")
    .map((issue) => `${id ?? "R4"}: ${issue.expression}: ${issue.details.text}`);
}

function vitalSignErrors({ resource }) {
  const id = resource.code?.coding.map(({ code }) => PROFILE_OF[code]).find(Boolean);
  return id ? ["vitalsigns", id].flatMap((each) => errorsOf(resource, each)) : [];
}

const bundles = JSON.parse(readFileSync(0, "utf8"));
const errors = bundles.map((bundle) => [...errorsOf(bundle), ...bundle.entry.flatMap(vitalSignErrors)]);
console.log(JSON.stringify(errors));
