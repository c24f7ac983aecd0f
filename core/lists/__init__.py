"""Reading and writing users' lists."""

from .column_choice import choose_columns, with_chosen_columns
from .company_list import CompanyList, load_list, save_list
from .mapping import NoUsableColumnError, parse_mapping
from .reading import read_list
from .writing import check_output_path, write_list

__all__ = [
    "CompanyList",
    "NoUsableColumnError",
    "check_output_path",
    "choose_columns",
    "load_list",
    "parse_mapping",
    "read_list",
    "save_list",
    "with_chosen_columns",
    "write_list",
]
