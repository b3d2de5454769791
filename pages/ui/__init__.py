"""What the pages share. docs/architecture.md is the map."""
