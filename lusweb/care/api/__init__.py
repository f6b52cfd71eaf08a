"""What the phone, the worklist and the reading room show, each in one request."""
