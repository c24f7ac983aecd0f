"""Reading and writing users' lists."""

from .company_list import CompanyList, load_list, save_list
from .mapping import NoUsableColumnError, parse_mapping
from .merging import merge
from .reading import read_list
from .writing import check_output_path, write_list

__all__ = [
    "CompanyList",
    "NoUsableColumnError",
    "check_output_path",
    "load_list",
    "merge",
    "parse_mapping",
    "read_list",
    "save_list",
    "write_list",
]
