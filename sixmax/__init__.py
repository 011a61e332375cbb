"""sixmax: a poker bot for Open Poker."""
