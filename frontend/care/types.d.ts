type PatientRecord = Api<"Record">;
type RecordExam = Api<"RecordExam">;
type SignedZone = Api<"ZoneFindings">;
type ScanOrder = Api<"ScanOrder">;
type Summary = Api<"Summary">;

/** As much of an exam as the trends need. */
type TrendedExam = Omit<Api<"CourseExam">, "zones"> & { zones: Pick<SignedZone, keyof Api<"TrendedZone">>[] };

/** One exam on the grid and the trends. Its zones are signed, or else are the reader's own of today. */
interface CoursePoint {
  id: string;
  scanned_at: string;
  vitals: Vitals;
  zones: SignedZone[];
  unlike: string[];
  isSigned: boolean;
}

/** What the patient page's template says of the patient and the user. */
interface PatientSetting {
  patient: string;
  is_nurse: boolean;
  is_physician: boolean;
  nurses: { id: number; name: string }[];
}
