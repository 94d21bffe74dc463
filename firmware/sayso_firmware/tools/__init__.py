"""Tools: functions that the assistant can call. docs/firmware.md shows how to add one."""

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Schema = dict[str, Any]

BOOLEAN = {"type": "boolean"}
PERCENT = {"type": "integer", "minimum": 0, "maximum": 100}

_TYPES = {"boolean": (bool,), "integer": (int,), "number": (int, float), "string": (str,)}
_MAX_LISTING_BYTES = 2000


class Tool:
    def __init__(self, listing: "Schema", function: "Callable[..., object]") -> None:
        self.name: str = listing["name"]
        self.listing = listing
        self.function = function

    def __call__(self, *arguments: object, **named: object) -> object:
        return self.function(*arguments, **named)

    def check(self, arguments: "Schema") -> None:
        """Raises ValueError."""
        schema = self.listing["inputSchema"]
        for name in schema["required"]:
            if name not in arguments:
                raise ValueError("%s is missing" % name)
        for name, value in arguments.items():
            if name not in schema["properties"]:
                raise ValueError(
                    "the arguments are: " + (", ".join(schema["properties"]) or "none")
                )
            _check_value(name, value, schema["properties"][name])


def _check_value(name: str, value: "Any", schema: "Schema") -> None:
    if type(value) not in _TYPES[schema["type"]]:
        raise ValueError("%s must be of type %s" % (name, schema["type"]))
    if "enum" in schema and value not in schema["enum"]:
        raise ValueError("%s must be one of: %s" % (name, ", ".join(map(str, schema["enum"]))))
    if "minimum" in schema and not value >= schema["minimum"]:
        raise ValueError("%s must be at least %s" % (name, schema["minimum"]))
    if "maximum" in schema and not value <= schema["maximum"]:
        raise ValueError("%s must be at most %s" % (name, schema["maximum"]))
    if "maxLength" in schema and len(value) > schema["maxLength"]:
        raise ValueError("%s must be at most %d characters" % (name, schema["maxLength"]))


def tool(
    name: str,
    description: str,
    arguments: "dict[str, Any] | None" = None,
    optional: "tuple[str, ...]" = (),
    user_only: bool = False,
) -> "Callable[[Callable[..., object]], Tool]":
    """Make a function a tool. `arguments` gives the JSON Schema of each of its parameters.

    The assistant is told what the function returns, or the message of what it raises.
    A `user_only` tool is not offered to the model.
    """
    properties = arguments or {}
    for key, schema in properties.items():
        if not isinstance(schema, dict) or schema.get("type") not in _TYPES:
            types = " or ".join(sorted(_TYPES))
            raise ValueError('describe the argument %s as {"type": ...}, with %s' % (key, types))
    required = sorted(key for key in properties if key not in optional)
    listing: Schema = {
        "name": name,
        "description": description,
        "inputSchema": {"type": "object", "properties": properties, "required": required},
    }
    if user_only:
        listing["annotations"] = {"audience": ["user"]}
    if len(json.dumps(listing).encode()) > _MAX_LISTING_BYTES:
        raise ValueError("%s is described in more than %d bytes" % (name, _MAX_LISTING_BYTES))
    return lambda function: Tool(listing, function)
