"""The templates of the reports' pages."""

import jinja2


def report_template(package: str) -> jinja2.Template:
    """A package's `templates/report.html`. It escapes what it is given, so that users' text stays text."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(package, "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("report.html")
