"""Runs any file as a Kaggle agent, with the adapter that is also inside `rps`.

rps arena agents/*.py --run 'python3 examples/bots/kaggle.py'
"""

import runpy
import sys
from pathlib import Path

if len(sys.argv) != 2:
    sys.exit(__doc__)
adapter = Path(__file__).resolve().parents[2] / "client/src/arena/entrants/adapter.py"
runpy.run_path(str(adapter))["main"]("kaggle", sys.argv[1])
