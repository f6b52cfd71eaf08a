"""DICOM: studies out to a PACS, and worklists and clips to and from scanners."""
