"""The actors, each a plain core under a thin Ray shell, and the fleet that runs them."""
