"""The import-linter contract that keeps everyone out of a room's inside."""

from typing import Any

from grimp import ImportGraph
from importlinter import Contract, ContractCheck, fields, output


class Faces(Contract):
    """From outside, a folder of `house` is imported only as a whole, or through one of `further_faces`."""

    house = fields.StringField()
    further_faces = fields.ListField(subfield=fields.StringField())

    def check(self, graph: ImportGraph, verbose: bool, **kwargs: Any) -> ContractCheck:
        intrusions = [
            f"{importer} -> {module}"
            for room in graph.find_children(str(self.house))
            for module in graph.find_descendants(room) - set(self.further_faces)  # type: ignore[call-overload]
            for importer in graph.find_modules_that_directly_import(module)
            if not f"{importer}.".startswith(f"{room}.")
        ]
        return ContractCheck(kept=not intrusions, metadata={"intrusions": sorted(intrusions)})

    def render_broken_contract(self, check: ContractCheck) -> None:
        for intrusion in check.metadata["intrusions"]:
            output.print_error(intrusion)
