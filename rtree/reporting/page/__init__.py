"""The HTML page: its templates, figures and wording."""
