"""Sphinx's settings. `make site` applies them to the pages that `pages.py` gathers."""

from importlib import metadata

project = html_title = "Ensembles & Clusters"
release = metadata.version("ensembles-and-clusters")
extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinx_copybutton",
    "docs._site.extension",
]

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 4
nb_execution_mode = "off"
nb_merge_streams = True
# A slider needs a kernel, so the picture stored beside it is shown.
nb_mime_priority_overrides = [("html", "application/vnd.jupyter.widget-view+json", None)]
highlight_language = "none"
smartquotes = False  # It would turn an option's two hyphens into a dash.

default_role = "literal"
add_module_names = False
autodoc_typehints = "none"
autodoc_default_options = {"members": True, "inherited-members": True}
napoleon_google_docstring = False
napoleon_use_ivar = True
strip_signature_backslash = True  # Without it, labels_ loses its underscore.
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_math_renderer = "mathml"
html_static_path = ["static"]
html_css_files = ["content.css", "course.css"]
html_js_files = ["enlarge.js"]
html_show_copyright = False
html_sourcelink_suffix = ""
copybutton_prompt_text = r"\$ |>>> |\.\.\. "
copybutton_prompt_is_regexp = True
