"""Facts and execution: the protocol, the hand as seen, the turn clock and the guard."""
