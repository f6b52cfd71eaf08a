"""Imports, sprints, exports, the dashboard and training, within what patients consented to."""
