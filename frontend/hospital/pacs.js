import { inService } from "../admin/service.js";
import { embedded } from "../shared/dom.js";
import { linkCard } from "./link-card.js";

/** @param {Record<string, any>} values */
const withTls = (values) => values.tls;

export const pacsCard = () =>
  linkCard({
    title: "PACS",
    about: `Each signed exam goes to the PACS as one DICOM study, with its clips and its report. This server calls itself ${embedded("ae-title")}.`,
    path: inService("links/dicom/"),
    fields: [
      { name: "host", label: "Host", required: true, hint: "Such as pacs.example.org." },
      { name: "port", label: "Port", type: "number", required: true, initial: 2762 },
      { name: "ae_title", label: "The PACS’s AE title", required: true },
      { name: "issuer", label: "Issuer of record numbers", hint: "Optional. The PACS’s admin knows it." },
      {
        name: "tls",
        label: "Encrypt with TLS",
        type: "checkbox",
        initial: true,
        hint: "Turn this off only if the PACS has no TLS. Names and pictures then cross the network in the clear.",
      },
      {
        name: "authority",
        label: "Certificate to trust",
        type: "textarea",
        when: withTls,
        hint: "The PACS’s own or its authority’s, in PEM. Leave it empty for a public authority.",
      },
      {
        name: "certificate",
        label: "Our certificate",
        type: "textarea",
        when: withTls,
        hint: "In PEM, if the PACS asks for one.",
      },
      { name: "key", label: "Our certificate’s key", type: "textarea", when: withTls, secret: true },
    ],
  });
