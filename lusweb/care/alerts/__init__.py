"""Alerts that reach a closed app, by Web Push and by mail. None says anything of a patient."""
