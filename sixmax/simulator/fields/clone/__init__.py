"""Opponents that `sixmax clone` fitted to real hands. Field files go by the names in here."""
