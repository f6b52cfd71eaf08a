"""The admin's API, and the readers' side of sprints."""
