// The card on which an admin sets up the link to a record system.
import { inService } from "../admin/service.js";
import { linkCard } from "./link-card.js";

export const fhirCard = () =>
  linkCard({
    title: "Record system (FHIR)",
    about:
      "Each signed report goes to your FHIR R4 server with its findings, vital signs and PDF. Addenda and withdrawals follow it.",
    path: inService("links/fhir/"),
    fields: [
      { name: "url", label: "Base address", type: "url", required: true },
      {
        name: "identifier_system",
        label: "System of your record numbers",
        type: "text",
        required: true,
        hint: "A URI, which the record system's team knows. A patient is found by this number and their date of birth.",
      },
      {
        name: "creates_patients",
        label: "Create a patient whom it does not know",
        type: "checkbox",
        hint: "When this is off, that report is shown as failed.",
      },
      { name: "username", label: "User name or client ID", type: "text" },
      {
        name: "secret",
        label: "Password, client secret or token",
        type: "password",
        hint: "With no user name, it is sent as a bearer token.",
      },
      {
        name: "token_url",
        label: "Token address",
        type: "url",
        hint: "Only for OAuth 2 client credentials.",
      },
      { name: "scope", label: "OAuth scope", type: "text" },
    ],
  });
