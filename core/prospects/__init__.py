"""From a run's rows to a call list, and to the sheets that a caller prints."""

from .calls import NO_SITE_FOUND, PROSPECT_STAGES, TO_CALL, CallList, call_list, without_presence, write_call_list
from .sheets import SHEETS_STYLE_HASH, as_dialled, sheets_html, write_sheets

__all__ = [
    "NO_SITE_FOUND",
    "PROSPECT_STAGES",
    "SHEETS_STYLE_HASH",
    "TO_CALL",
    "CallList",
    "as_dialled",
    "call_list",
    "sheets_html",
    "without_presence",
    "write_call_list",
    "write_sheets",
]
