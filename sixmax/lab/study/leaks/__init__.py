"""Where a policy loses: `pricing` prices its turns again, `calibration` checks that, and `ranking` sums."""
