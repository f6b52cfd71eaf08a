interface ImportColumn {
  column: string;
  header: string;
  field: string | null;
  examples: string[];
}

interface ImportSheet {
  columns: ImportColumn[];
  fields: Record<string, string>;
  header_row: number;
  tabs: { place: number; name: string; is_read: boolean; is_left: boolean }[];
  encoding: string | null;
  encodings: Record<string, string>;
}

interface ImportedLabel {
  first_frame: number | null;
  last_frame: number | null;
  view: string;
  scale: string;
  grade: number | null;
}

interface ImportedClip {
  file: string;
  patient: string;
  patient_from: string;
  zone: string;
  labels: ImportedLabel[];
  research_use: boolean;
  outcome: string;
}

interface ImportedPatient {
  row: number;
  name: string;
  birth_date: string;
  identifier: string;
  research_consent: boolean;
  outcome: string;
}

interface ImportJob {
  id: string;
  kind: "archive" | "patients";
  state: "queued" | "running" | "done" | "failed";
  stage: string;
  failure: string;
  started_by: string;
  created_at: string;
  terms: Record<string, any>;
  result: {
    counts?: Record<string, number>;
    problems?: string[];
    notes?: string[];
    rows?: ImportedClip[] | ImportedPatient[];
    sheet?: ImportSheet | null;
  };
}
