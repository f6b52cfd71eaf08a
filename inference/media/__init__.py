"""Read video, DICOM and stills, and write clips."""
