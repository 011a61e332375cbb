"""Cards, ranges, the hand evaluator, hand strength and buckets."""
