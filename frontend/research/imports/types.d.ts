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

interface ImportResult {
  counts?: Record<string, number>;
  problems?: string[];
  notes?: string[];
  rows?: ImportedClip[] | ImportedPatient[];
  sheet?: ImportSheet | null;
}

/** `confirms` and `revises` name the job that this one follows. */
type ImportJob = Job<
  Api<"ImportChangesRequest"> & { preview: boolean; confirms?: string; revises?: string },
  ImportResult
>;
