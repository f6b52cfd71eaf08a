"""The requests of the Hospital page, the inbox and a report's deliveries."""
