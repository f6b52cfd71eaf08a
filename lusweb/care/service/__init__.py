"""How a service is doing, for whoever runs it."""
