"""`python -P -m plate_studio.app.cli`, which is the `plate-studio` command."""

from . import main

main()
