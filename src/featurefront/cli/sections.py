"""A long help, in sections, with the options that most people need first."""

from typing import Any, ClassVar

from typer.core import TyperCommand


class SectionedCommand(TyperCommand):
    """An option that no section names here goes under the title of its group."""

    sections: ClassVar[dict[str, str]] = {
        "Common options": "target out exclude keep max_features group order estimator scoring as_json seed"
    }

    def format_options(self, ctx: Any, formatter: Any) -> None:
        titles = {name: title for title, names in self.sections.items() for name in names.split()}
        places = {name: place for place, name in enumerate(titles)}
        found: dict[str, list[tuple[str, str]]] = {"Arguments": []}
        for each in sorted(self.get_params(ctx), key=lambda each: places.get(each.name or "", len(places))):
            title = titles.get(each.name or "") or getattr(each, "rich_help_panel", None) or "Others"
            if record := each.get_help_record(ctx):
                found.setdefault("Arguments" if each.param_type_name == "argument" else title, []).append(
                    record
                )
        for title, records in found.items():
            with formatter.section(title):
                formatter.write_dl(records)


class FitCommand(SectionedCommand):
    sections: ClassVar[dict[str, str]] = {
        "Common options": "target event out overwrite exclude keep max_features max_incomplete_rows points "
        "labels missing group accept as_json",
        "The outcome": "task positive cutoff horizon censored entry exposure link",
        "The model": "estimator gaps gap_price rising falling max_pairs scoring cv",
        "The rows": "order weight",
    }
