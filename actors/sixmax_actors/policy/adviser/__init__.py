"""The policy that asks a language model, and its client."""
