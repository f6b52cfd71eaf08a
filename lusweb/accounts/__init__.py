"""Care services, their people and their roles."""
