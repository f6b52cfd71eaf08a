"""The web application: remote review of lung ultrasound."""
