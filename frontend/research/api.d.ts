// What the API's schema leaves open: jobs' options and results, and the figures.

interface Measured {
  value: number;
  interval: number[] | null;
}

type Job<Options = unknown, Result = unknown> = Omit<Api<"Job">, "terms" | "result"> & {
  terms: Options;
  result: Result;
};
type ExportJob = Job<Schemas["ExportOptionsRequest"]>;

interface ModelJobResult {
  version: string;
  candidate: string;
  active: string;
  clips: number;
  failed: number;
  patients: number;
  measures: Record<string, Record<string, Measured | null>>;
  conclusion?: { verdict: string; text: string };
}
type ModelJob = Job<Partial<Schemas["TrainOptionsRequest"]>, ModelJobResult>;

type RegisteredModel = Api<"RegisteredModel"> & {
  card: {
    training_data: string;
    knows_grades: boolean;
    figures: (Measured & { measure: string; method: string })[];
  };
};

interface SprintStudy {
  view: string;
  readers: Record<string, Record<string, Record<string, number>>>;
  paired_readers: number;
  comparison: Record<string, { partition: number; random: number; test: { t: number; p: number } | null }>;
}

interface Agreement {
  counts: number[][];
  unsure: number[];
  kappa: Measured | null;
  percent: Measured | null;
  answers: number;
  patients: number;
  is_small: boolean;
}

type MapMeasure = "flagged_of_yes" | "flagged_of_no" | "within_one";
type MapAgreement = Omit<Agreement, "kappa" | "percent" | "unsure"> &
  Partial<Record<MapMeasure, Measured | null>>;

type RateName = "implausible" | "retaken" | "abstained";
type MonthFigures = Partial<Record<RateName, { count: number; of: number; is_small: boolean }>> & {
  signed?: { median_minutes: number; of: number; is_small: boolean };
};

interface DashboardFigures {
  classes: string[];
  agreement: Record<string, Agreement>;
  map: Record<string, MapAgreement>;
  months: Record<string, MonthFigures>;
  models: string[];
  withheld: number;
  counted_at: string;
  is_recounting: boolean;
}

/** Lists the clips behind a figure. */
type ShowClips = (title: string, cell: Record<string, string>) => Promise<void>;
