"""Logs as lines of JSON, which hold no chat text, names, tokens or keys."""

import json
import logging
import traceback
from datetime import UTC, datetime
from pathlib import Path

_operations = logging.getLogger("zadan.operations")
_operations.propagate = False  # Somebody alone with a laptop sees none of this.
_operations.addHandler(logging.NullHandler())


def log(event: str, level: int = logging.INFO, **fields: object) -> None:
    """`fields` must be numbers, or words of our own."""
    _operations.log(level, event, extra={"fields": fields})


def use_json_logs() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Json())
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    _operations.setLevel(logging.INFO)
    _operations.propagate = True


class _Json(logging.Formatter):
    """Any message's arguments, and any exception's text, may quote a chat. Only where it arose is kept."""

    def format(self, record: logging.LogRecord) -> str:
        is_known = record.name.partition(".")[0] in ("zadan", "uvicorn") and record.msg != "%s"
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "event": str(record.msg).strip().partition("\n")[0] if is_known else "message",
            **getattr(record, "fields", {"source": f"{record.name} {record.filename}:{record.lineno}"}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.extract_tb(error.__traceback__)
            line["error"] = type(error).__name__
            line["stack"] = [f"{Path(each.filename).name}:{each.lineno} {each.name}" for each in frames]
        return json.dumps(line)
