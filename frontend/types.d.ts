// Short names for the API's generated types, and the shapes of the pages' embedded tables and the sockets' news.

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
type Detail = "effusion_size" | "effusion_character" | "consolidation_size" | "bronchograms";
interface RoomTables extends Tables {
  details: Record<Detail, Record<string, string>>;
  details_of: Record<"effusion" | "consolidation", Detail[]>;
  measured: Record<string, string>;
  most_marks: number;
  typed_depth_mm: number[];
  furthest_scan_days: number;
}

type Service = Api<"Service">;
type Exam = Api<"Exam">;
type ExamWithClips = Api<"ExamWithClips">;
type Correction = Api<"Correction">;
type Clip = Api<"Clip">;
type Facts = Api<"Facts">;
type Prediction = Api<"Prediction">;
type Verdict = Api<"Verdict">;
type Model = Exclude<keyof Prediction["detail"], "advice">;
type Notice = Api<"Notice">;
type Reading = Api<"Reading">;
type Draft = Api<"Draft">;
type Answer = Api<"Answer">;
/** What a reader says of a clip, as against where and how she said it. */
type Findings = Omit<Api<"AnswerRequest">, "shown" | "seconds" | "first_frame" | "last_frame" | "marks"> & {
  marks: Mark[];
};
/** Only a caliper has a length. */
type Mark = Schemas["MarkRequest"] & { mm?: number };
type ReportFindings = Omit<Api<"Preview">, "unread" | "unassessed">;

declare const Plotly: {
  react(element: HTMLElement, traces: object[], layout: object, config: object): Promise<unknown>;
  purge(element: HTMLElement): void;
};

interface News {
  exam: string;
  revision: number;
  stages: Record<string, string>;
}
