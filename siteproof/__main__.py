import sys

from siteproof.cli import main

sys.exit(main())
