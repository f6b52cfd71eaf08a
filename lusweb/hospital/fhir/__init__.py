"""Sending signed reports to a FHIR R4 server."""
