"""The company register: one scorer, over the public API or a local copy of INSEE's stock files."""

from .filters import CompanyFilter

__all__ = ["CompanyFilter"]
