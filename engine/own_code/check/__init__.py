"""Plays each tool of an agent against each fault, and judges the runs.

`faults` says which runs there are, `rules` and `answers` what is wrong with one, and `results` how that is shown.
"""
