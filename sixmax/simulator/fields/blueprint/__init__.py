"""Strategies trained by self-play, and the bots that play them. Constants have a row for each variant."""
