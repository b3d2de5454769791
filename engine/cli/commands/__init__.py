"""Each module here is one command: its `command` function, under the module's name less any trailing `_`."""
