"""Every operation in the OpenAPI schema lists the errors that it can answer with."""

from typing import Any

from drf_spectacular.openapi import AutoSchema

ERROR = {
    "type": "object",
    "properties": {"detail": {"type": "string"}, "fields": {"type": "object"}},
    "required": ["detail"],
}
ERRORS = {
    "400": "The request is not valid",
    "401": "Not signed in",
    "403": "Not open to this role",
    "404": "No such thing in your services",
    "409": "Things have changed meanwhile",
    "429": "Too many requests",
    "503": "The database or the storage cannot be reached; try again",
}


class SchemaWithErrors(AutoSchema):
    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        operation = super().get_operation(*args, **kwargs)
        for status, description in ERRORS.items() if operation else ():
            body = {"description": description, "content": {"application/json": {"schema": ERROR}}}
            operation["responses"].setdefault(status, body)  # type: ignore[index]
        return operation
