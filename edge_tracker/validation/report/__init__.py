"""The findings of `validate` as a printed table, as report.json and as report.html."""
