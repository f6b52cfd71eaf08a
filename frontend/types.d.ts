// The shapes that the API and the pages' embedded tables have. /api/schema/ is the reference.

type Patient = Api<"Patient">;
type Identity = Pick<Patient, "id" | "name" | "birth_date">;
type Vitals = Schemas["Vitals"];
type MeasureName = Exclude<keyof Vitals, "on_oxygen" | "consciousness">;

interface Zone {
  code: string;
  side: string;
  name: string;
  column: number;
  row: number;
}
interface Protocol {
  code: string;
  name: string;
  columns: number;
  zones: Zone[];
}
interface Measure {
  label: string;
  unit: string;
  possible: number[];
  usual: number[];
  decimals: number;
}
interface News2Table {
  bands: Record<string, [number | null, number][]>;
  oxygen: number;
  not_alert: number;
  levels: string[];
  urgent_from: number;
  emergency_from: number;
}
interface Tables {
  protocols: Record<string, Protocol>;
  positions: Record<string, string>;
  consciousness: Record<string, string>;
  measures: Record<string, Measure>;
  news2: News2Table;
  grades: string[];
  grade_definition: string;
  most_clips: number;
}

type Model = "view" | "b_lines";
interface Verdict {
  threshold: number;
  span: [number, number];
  key_frame: number;
  abstained?: string | null;
}
interface Prediction {
  id: string;
  view: string;
  pleural_probability: number | null;
  view_model: string;
  grade: number | null;
  b_line_probability: number | null;
  b_line_model: string;
  abstained: string;
  detail: Record<Model, Verdict | null> & { advice: string | null };
}
type Box = Record<"left" | "top" | "right" | "bottom", number>;
interface Facts {
  frames: number;
  duration_s: number;
  still: boolean;
  timing_assumed: boolean;
  is_beam: boolean;
  size: [number, number];
  beam: [number, number][];
  heatmap_box: [left: number, top: number, right: number, bottom: number];
  /** Absent from clips that were analysed by the first release. */
  covered?: { box: Box; first: number; last: number | null }[];
}
interface Clip extends Omit<Api<"Clip">, "facts" | "prediction"> {
  facts: Facts | null;
  prediction: Prediction | null;
}
type Correction = Api<"Correction">;
type Exam = Api<"Exam">;
interface ExamWithClips {
  exam: Exam;
  clips: Clip[];
}
type Notice = Api<"Notice">;
interface Findings {
  view: string;
  grade: number | null;
  unreadable: boolean;
  wrong_zone: boolean;
  b_line_count: number | null;
  sliding: boolean | null;
  effusion: boolean | null;
  consolidation: boolean | null;
  heatmap_plausible: boolean | null;
  comment: string;
}
interface Answer extends Findings {
  id: string;
  clip: string;
  shown: string | null;
  seconds: number;
  blind: boolean;
  first_frame: number | null;
  last_frame: number | null;
  is_signed: boolean;
}
interface Draft {
  comparison: string;
  impression: string;
  plan: string;
  urgent: boolean;
  entered_in_error: boolean;
  is_addendum: boolean;
  version: number;
}
interface ZoneFindings extends Zone {
  findings: string[];
  limitation: string;
  changed?: boolean;
}
interface ReportFindings {
  zones: ZoneFindings[];
  limitations: string[];
  total: string;
  count_rule: string;
}
interface ReportContent extends ReportFindings {
  signer: string;
  signed_at: string;
  comparison: string;
  impression: string;
  plan: string;
  urgent: boolean;
}
interface AddendumHeading {
  id: string;
  created_at: string;
  author_name: string;
  urgent: boolean;
  entered_in_error: boolean;
}
interface Addendum extends AddendumHeading {
  text: string;
  plan: string;
  comparison: string;
  content: Partial<ReportFindings> & { corrections?: Pick<Correction, "author" | "reason" | "changes">[] };
}
interface UnseenAddendum extends AddendumHeading {
  exam: string;
  patient: Patient;
}
interface SignedReport {
  id: string;
  content: ReportContent;
  amended: ReportContent;
  addenda: Addendum[];
}
interface TrendPoint {
  exam: string;
  scanned_at: string;
  mean_grade: number | null;
  total: string;
  weight_kg: number | null;
  spo2: number | null;
  not_comparable: string[];
}
interface Reading extends ExamWithClips {
  priority: number;
  reasons: string[];
  has_late_clip: boolean;
  vital_lines: string[];
  other_reader: string | null;
  answers: Answer[];
  draft: Draft | null;
  signed: { report: string; content: ReportContent; answers: (Answer & { reader: string })[] } | null;
  preview: ReportFindings & { unread: string[]; unassessed: number };
  also_reading: string[];
  has_later_plan: boolean;
  likely_patients: Patient[];
  reports: SignedReport[];
  notices: Notice[];
  escalates_by_email: boolean;
  previous: ExamWithClips | null;
  trend: TrendPoint[];
  next_exam: string | null;
}
interface Heatmaps {
  rows: number;
  columns: number;
  levels: Uint8Array;
}
type Columns = Record<string, number[]>;

type Service = Api<"Service">;

declare const Plotly: {
  react(element: HTMLElement, traces: object[], layout: object, config: object): Promise<unknown>;
  purge(element: HTMLElement): void;
};

interface News {
  exam: string;
  revision: number;
  stages: Record<string, string>;
}
