"""Hand histories in the PHH format (https://phh.readthedocs.io), in and out.

pokerkit's own reader loads a whole file and stops at its first bad hand, so it is the second
opinion in the tests and not the reader.
"""

from sixmax.lab.histories.phh.files import read_phh
from sixmax.lab.histories.phh.history import PhhHand

__all__ = ["PhhHand", "read_phh"]
