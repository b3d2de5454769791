"""Real parts behind the same agent: web search through ddgs, a language model, and the real clock."""
