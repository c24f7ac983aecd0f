"""Reading and writing users' lists."""

from siteproof.tasks.lists.company_list import CompanyList, load_list, save_list
from siteproof.tasks.lists.merging import merge
from siteproof.tasks.lists.reading import read_list
from siteproof.tasks.lists.writing import check_output_path, write_list

__all__ = ["CompanyList", "check_output_path", "load_list", "merge", "read_list", "save_list", "write_list"]
