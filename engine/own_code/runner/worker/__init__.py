"""The process in which somebody's agent runs. It uses the standard library alone, so any environment can start it.

Everything that patches clocks, threads or HTTP clients is in here, and takes effect only in that process. The worker
decides nothing: it reports each attempt to the parent, and acts out the instruction that comes back.
"""
