"""Declares a setting on a plain dataclass, so that the code it configures needs no pydantic."""

from dataclasses import field


def setting[Value](
    default: Value,
    description: str,
    *,
    public: bool = False,
    is_file: bool = False,
    ignore_case: bool = False,
    **limits: float | str,
) -> Value:
    """A field with its line of help.

    Args:
        public: The value may be sent to MLflow. Leave this false if the value can hold a path or a patient's name.
        is_file: The value is the path or S3 address of a file, which a container or a pod must be able to read.
        ignore_case: Convert this `str` value to lower case on loading. `Literal` values are always converted.
        limits: pydantic's constraints, such as `gt`, `le` and `pattern`. They are checked when settings are loaded.
    """
    flags = {"public": public, "is_file": is_file, "ignore_case": ignore_case}
    return field(default=default, metadata={"description": description, "json_schema_extra": flags, **limits})
