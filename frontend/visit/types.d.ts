// What the nurse's app gets from the server, and what it keeps on the phone.

type PlacedClip = Api<"ClipPlace">;
type FollowedExam = Api<"VisitExam">;
type NurseHome = Api<"Visit">;
type NewPatient = Schemas["TypedPatientRequest"];
type Briefing = Pick<Api<"DueVisit">, "plan" | "summary" | "last_exam">;
type DueVisit = Briefing & {
  is_mine: boolean;
  order: Omit<Api<"ScanOrder">, "patient"> & { patient: Identity };
};
type UnreadMessage = Omit<Api<"UnreadMessage">, "patient"> & { patient: Identity };
type VisitTables = Tables & {
  time_zone: string;
  symptoms: Record<string, { label: string; answers: Record<string, string> }>;
};
type NewCorrection = Schemas["NewCorrectionRequest"];

/** The part of an exam that she types, and may correct. */
type Observations = Pick<
  Api<"RecentExam">,
  "scanned_at" | "indication" | "history" | "position" | "vitals" | "worried" | "not_scanned"
> & {
  /** An older version of the app asked none. */
  symptoms?: Record<string, string | null>;
};
/** Of one that is still on its way, the phone knows only what she typed. */
interface SentExam
  extends Observations, Partial<Omit<Api<"RecentExam">, keyof Observations | "patient" | "protocol">> {
  id: string;
  patient: Identity;
  protocol: string;
  clips: PlacedClip[];
}

/** Her patients, exams and notices. An older version of the app kept only the patients. */
interface NurseLists extends Pick<NurseHome, "user" | "services"> {
  patients: Identity[];
  exams?: SentExam[];
  notices?: Notice[];
  due?: DueVisit[];
  messages?: UnreadMessage[];
}

/** A nurse who has used this phone. One that the server has not vouched for has a negative `user`. */
interface Account {
  user: number;
  username: string;
  name: string;
  services: Service[];
  pin?: { salt: string; hash: string; wrong: number };
}
/** Who has the phone now, and until when. Times are by the phone's clock. */
interface LocalSession {
  user: number;
  byLogin: boolean;
  activeAt: number;
  idleMs: number;
  endsAt: number;
}

/** The server's time less the phone's, and the server's time when that was measured. */
interface ClockCheck {
  errorMs: number;
  at: number;
}
/** A moment by the phone's clock, with what was then known of that clock. */
interface Timestamp {
  phone: number;
  check?: ClockCheck;
}

interface OutboxClip extends PlacedClip {
  name: string;
  size: number;
  sent: number;
  received: boolean;
  problem?: string;
  /** The app chose its zone, and she has not moved it. */
  isProposed?: boolean;
  /** The clip that she chose to retake. */
  replaces?: string;
  /** The id that it is uploaded under, and the place that the server was told. */
  upload?: { id: string; place: string };
}
/** An exam on the phone or, if `examReceived`, more clips, a correction, a move, a message or an answer for one. */
interface OutboxEntry {
  id: string;
  user: number;
  exam: string;
  patient: Identity;
  newPatient?: NewPatient;
  protocol: string;
  startedAt: string;
  /** When she last typed a vital sign or picked a clip. */
  recorded?: Timestamp;
  state: "draft" | "queued";
  /** No request has carried it, so the server cannot have it. */
  isUntried?: boolean;
  examReceived: boolean;
  /** Set only by an older version of the app, which replaced whole zones. */
  retake?: boolean;
  problem?: string;
  typed: Record<string, string>;
  /** What the app filled in for her, which alone does not make a draft worth keeping. */
  prefilled?: Record<string, string>;
  /** The due scan that this exam is. */
  scanOrder?: string;
  notScanned: Record<string, string>;
  clips: OutboxClip[];
  details?: Observations & { patient: string; protocol: string; expected_clips: number };
  /** In the draft of a correction, the fields that she has changed, as she typed them. */
  edits?: Record<string, string>;
  correction?: NewCorrection;
  moveTo?: Identity;
  message?: { id: string; text: string };
  /** Her acknowledgement of a notice and, if she cannot do its retake, why not. */
  answer?: { notice: string; reply?: string };
}
