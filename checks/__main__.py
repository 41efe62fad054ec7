import sys
from pathlib import Path

from checks.layout import faults

sys.exit("\n".join(faults(Path())) or None)
