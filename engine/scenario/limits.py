"""What a scenario may ask for."""

MAX_QUESTION_LENGTH = 2_000
MAX_NAME_LENGTH = 100
MAX_TEXT_LENGTH = 2_000
MAX_TOOLS = 50
MAX_ATTEMPTS = 50
MAX_STEPS = 50
MAX_SCRIPT_LENGTH = 6_000
MAX_SECONDS = 86_400
MAX_AGE = 365 * 86_400
MAX_MULTIPLIER = 10
MAX_SPREAD = 3
MAX_PERCENTILES = 100
MAX_WEIGHT = 1_000_000_000
# Of a recurring outage, and of the time between two.
SHORTEST_STRETCH = 0.01
MAX_MORE_OUTAGES = 3
MAX_GAPS = 5_000
# Calls a minute, under a rate limit.
FEWEST_SENT = 0.001
MAX_ROWS = 6_000
# The largest whole number that a browser holds exactly.
MAX_SEED = 2**53 - 1
