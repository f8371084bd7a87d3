"""Sphinx's settings."""

import rtree

project = "rtree"
release = rtree.__version__
extensions = [
    "matplotlib.sphinxext.plot_directive",
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "docs.site.docstrings",
    "docs.site.links",
]
nitpicky = True
smartquotes_action = "D"  # Dashes only: a quoted value must be fit to copy.

myst_heading_anchors = 4
myst_enable_extensions = ["html_image"]

nb_custom_formats = {".py": "docs.site.manual.read_vignette"}
nb_execution_mode = "force"
nb_execution_in_temp = True
nb_execution_timeout = 600  # A first run compiles kernels.
nb_execution_show_tb = True
nb_merge_streams = True
nb_output_stderr = "remove"  # progress bars, and notes on compiling

default_role = "literal"
autodoc_typehints = "none"
napoleon_numpy_docstring = False
toc_object_entries_show_parents = "hide"

plot_include_source = True
plot_formats = ["png"]
plot_html_show_formats = False
plot_html_show_source_link = False

html_theme = "furo"
html_title = f"rtree {release}"
html_static_path = ["static"]
html_css_files = ["site.css"]
html_copy_source = False
html_show_copyright = False
html_show_search_summary = False  # A browser may not fetch them from local files.
