// The API's types. `make lint` generates build/schema.d.ts from the OpenAPI schema.

type Schemas = import("../../build/schema").components["schemas"];

/** The schema marks a field with a default as optional, yet an answer always has it. Not so a vital sign. */
type Complete<Value> = unknown extends Value
  ? Value
  : {
      [Key in keyof Value]-?: Key extends "vitals" ? Value[Key] : Complete<Value[Key]>;
    };

/** What the server answers with, such as `Api<"Exam">`. */
type Api<Name extends keyof Schemas> = Complete<Schemas[Name]>;
