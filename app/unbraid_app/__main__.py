"""`python -m unbraid_app` is the same as `unbraid`."""

import sys

from unbraid_app.cli import main

sys.exit(main())
