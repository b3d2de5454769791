"""Plays each tool of an agent, and its model, against each fault, and judges the runs.

`faults` says which runs there are. `rules` says what is wrong with one, drawing on `retries`, `answers` and
`comparisons`. `fixes` finds the remedy that fits the agent's libraries, and `results` says how all that is shown.
"""
