// The shapes that the API and the pages' embedded tables have. /api/schema/ is the reference.

interface Identity {
  id: string;
  name: string;
  birth_date: string | null;
}
interface Patient extends Identity {
  identifier: string;
  research_consent: boolean;
  spo2_scale_2: boolean;
}
type Vitals = Record<string, number | string | boolean | null | undefined>;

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
interface Clip {
  id: string;
  zone: string;
  superseded_by: string | null;
  hold: string;
  state: string;
  stage: string;
  failure: string;
  run: string | null;
  facts: Facts | null;
  checked: boolean;
  warnings: string[];
  advice: string | null;
  prediction: Prediction | null;
  withheld: boolean;
  replaces: string | null;
  withdrawn: boolean;
  to_read: boolean;
  is_late: boolean;
  advice_kind: "retake" | "one_more" | null;
  has_original: boolean;
}
interface Correction {
  id: string;
  created_at: string;
  author: string;
  reason: string;
  changes: { label: string; old: string; new: string }[];
  awaits_addendum: boolean;
}
interface Exam {
  id: string;
  revision: number;
  patient: Patient;
  operator: string;
  scanned_at: string;
  signed_at: string | null;
  protocol: string;
  indication: string;
  history: string;
  position: string;
  news2: string;
  not_scanned: Record<string, string>;
  expected_clips: number;
  withdrawn_at: string | null;
  news2_level: number;
  operator_id: number;
  corrections: Correction[];
  vitals: Vitals;
  worried: boolean;
}
interface ExamWithClips {
  exam: Exam;
  clips: Clip[];
}
interface Notice {
  id: string;
  created_at: string;
  kind: string;
  zone: string;
  text: string;
  author: string;
  patient: Patient;
  exam: string;
  acknowledged_at: string | null;
  escalated_at: string | null;
  state: "in_force" | "superseded" | "withdrawn" | "owed" | "sent" | "declined";
  acknowledged_by: string | null;
  reply: string;
  seen: boolean;
}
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

interface Service {
  id: string;
  name: string;
  on_call_number: string;
}

declare const Plotly: {
  react(element: HTMLElement, traces: object[], layout: object, config: object): Promise<unknown>;
  purge(element: HTMLElement): void;
};

interface News {
  exam: string;
  revision: number;
  stages: Record<string, string>;
}
