"""The Storm: what your retries do when everyone uses them."""

from engine.storm import Contention
from pages.ui.shell import shell
from pages.ui.storm import contention_results, current_storm, overload_results, storm_sidebar, toolbar

with shell("storm"):
    storm_sidebar()
    toolbar()

    storm = current_storm()
    if isinstance(storm, Contention):
        contention_results(storm)
    else:
        overload_results(storm)
