"""Many runs in place of one: the odds, a comparison, a map of settings, and advice."""
