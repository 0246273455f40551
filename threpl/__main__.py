"""`python -m threpl`."""

from threpl.cli import main

raise SystemExit(main())
