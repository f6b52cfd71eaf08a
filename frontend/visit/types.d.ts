// What the nurse's app gets from the server, and what it keeps on the phone.

/** The part of an exam that she types, and may correct. */
interface Observations {
  scanned_at: string;
  indication: string;
  history: string;
  position: string;
  vitals: Vitals;
  worried: boolean;
  not_scanned: Record<string, string>;
}
interface PlacedClip {
  id: string;
  zone: string;
}
interface SentExam extends Observations {
  id: string;
  patient: Identity;
  protocol: string;
  created_at?: string;
  signed_at?: string | null;
  withdrawn_at?: string | null;
  is_waiting?: boolean;
  needs_a_look?: number;
  news2_level?: number;
  spo2_scale_2?: boolean;
  clips: PlacedClip[];
}
interface FollowedExam extends ExamWithClips {
  notices: Notice[];
  report: string | null;
  likely_patients: Patient[];
}

/** Her patients, exams and notices. An older version of the app kept only the patients. */
interface NurseLists {
  user: number;
  services: Service[];
  patients: Identity[];
  exams?: SentExam[];
  notices?: Notice[];
}
interface NurseHome extends Required<NurseLists> {
  username: string;
  name: string;
  server_time: string;
  login_idle_s: number;
  login_left_s: number;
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
interface Turn {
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
interface Stamp {
  phone: number;
  check?: ClockCheck;
}

interface NewPatient {
  name: string;
  birth_date: string;
  identifier: string;
  research_consent: boolean;
  service?: string;
}
interface Amendment extends Partial<Observations> {
  id: string;
  reason: string;
  zones?: Record<string, string>;
  withdraw_clips?: string[];
  withdraw_exam?: boolean;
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
/** An exam on the phone or, if `examReceived`, more clips, a correction or a move for one. */
interface OutboxEntry {
  id: string;
  user: number;
  exam: string;
  patient: Identity;
  newPatient?: NewPatient;
  protocol: string;
  startedAt: string;
  /** When she last typed a vital sign or picked a clip. */
  recorded?: Stamp;
  state: "draft" | "queued";
  /** No request has carried it, so the server cannot have it. */
  isUntried?: boolean;
  examReceived: boolean;
  /** Set only by an older version of the app, which replaced whole zones. */
  retake?: boolean;
  problem?: string;
  typed: Record<string, string>;
  notScanned: Record<string, string>;
  clips: OutboxClip[];
  details?: Observations & { patient: string; protocol: string; expected_clips: number };
  /** In the draft of a correction, the fields that she has changed, as she typed them. */
  edits?: Record<string, string>;
  correction?: Amendment;
  moveTo?: Identity;
}
