"""Heads-up flops, turns and rivers, solved by counterfactual regret minimisation (CFR)."""
