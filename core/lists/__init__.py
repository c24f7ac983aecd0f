"""Reading and writing users' lists."""

from .company_list import CompanyList, load_list, save_list
from .merging import merge
from .reading import read_list
from .writing import check_output_path, write_list

__all__ = ["CompanyList", "check_output_path", "load_list", "merge", "read_list", "save_list", "write_list"]
