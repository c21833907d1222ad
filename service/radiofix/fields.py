"""What the fields of every request's schema may share."""

from pydantic import GetPydanticSchema
from pydantic_core import core_schema


def expecting(what: str) -> GetPydanticSchema:
    """Gives a field this one message, in place of pydantic's one for each form it may take."""
    return GetPydanticSchema(
        lambda source, schema_of: core_schema.custom_error_schema(
            schema_of(source), "form", custom_error_message=f"Input should be {what}"
        )
    )
