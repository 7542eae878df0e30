"""`python -m plate_studio.app.cli`, which is the `plate-studio` command."""

import sys

from . import main

# Without -P, Python puts the working folder first on the path, where a user's own platform.py would
# be taken for the standard module.
if not sys.flags.safe_path:
    del sys.path[0]
main()
